package io.freshet.sql.function;

import static java.util.Objects.requireNonNull;

import io.freshet.sql.expression.Evaluator;
import io.freshet.sql.expression.SetEvaluator;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Every function and operator, by signature. A family fills it through a {@link Section}. An
 * overload that we lack is still listed, as refused, so that resolution cannot stray to another.
 */
final class FunctionTable {
  /** Makes the evaluator of one call, or throws {@link NotFastException}. */
  @FunctionalInterface
  interface Binding {
    Evaluator bind(Site site);
  }

  /** Makes the evaluator of one call of a set-returning function. */
  @FunctionalInterface
  interface SetBinding {
    SetEvaluator bind(Site site);
  }

  /**
   * One overload. It is refused if it has neither binding.
   *
   * @param total whether it gives a value for all arguments
   */
  record Entry(
      Signature signature,
      String family,
      boolean total,
      @Nullable Binding scalar,
      @Nullable SetBinding set) {}

  private final Map<Signature, Entry> entries = new LinkedHashMap<>();
  private final Map<String, List<Signature>> byName = new HashMap<>();

  Section section(String family) {
    return new Section(family, false);
  }

  List<Signature> overloads(String name) {
    return byName.getOrDefault(name, List.of());
  }

  Entry entry(Signature signature) {
    return requireNonNull(entries.get(signature));
  }

  Collection<Entry> entries() {
    return Collections.unmodifiableCollection(entries.values());
  }

  /** Adds the entries of one family. All but {@link #bound} and {@link #set} give NULL for NULL. */
  final class Section {
    private final String family;
    private final boolean total;

    private Section(String family, boolean total) {
      this.family = family;
      this.total = total;
    }

    /** The same section, for entries that never raise an error. */
    Section total() {
      return new Section(family, true);
    }

    <A> void unary(String signature, Site.Unary<A> body) {
      bound(signature, site -> site.unary(body));
    }

    <A, B> void binary(String signature, Site.Binary<A, B> body) {
      bound(signature, site -> site.binary(body));
    }

    <A, B, C> void ternary(String signature, Site.Ternary<A, B, C> body) {
      bound(signature, site -> site.ternary(body));
    }

    /** The signature may start with several names, between blanks. */
    void bound(String signature, Binding binding) {
      add(signature, binding, null);
    }

    void set(String signature, SetBinding binding) {
      add(signature, null, binding);
    }

    void refused(String signature) {
      add(signature, null, null);
    }

    private void add(String text, @Nullable Binding scalar, @Nullable SetBinding set) {
      int open = text.indexOf('(');
      for (String name : text.substring(0, open).split(" ", -1)) {
        Signature signature = Signature.parse(name + text.substring(open));
        entries.put(signature, new Entry(signature, family, total, scalar, set));
        byName.computeIfAbsent(name, key -> new ArrayList<>()).add(signature);
      }
    }
  }
}
