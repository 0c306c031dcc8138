package io.freshet.sql.file;

import static io.freshet.sql.file.Syntax.error;
import static io.freshet.sql.file.Syntax.expect;
import static io.freshet.sql.file.Syntax.expected;

import io.freshet.core.refresh.Method;
import io.freshet.core.refresh.Timing;
import io.freshet.sql.token.Place;
import io.freshet.sql.token.Token;
import io.freshet.sql.token.Tokens;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads what stands between a view's name and its query. */
final class Clauses {
  private static final String TIMINGS =
      "After REFRESH and the method, write one of: ON COMMIT, ON DEMAND, EVERY '5 minutes',"
          + " ON CHANGE [OF table, ...] [MIN '3 minutes'] [MAX '30 minutes'].";

  boolean prebuilt;
  Refresh refresh = Refresh.NONE;
  @Nullable Stated<Long> keepDeltas;

  private final Tokens tokens;
  private final Set<String> seen = new HashSet<>();

  /** Starts with what holds for a view that has no clause. */
  Clauses(Tokens tokens) {
    this.tokens = tokens;
  }

  /** Takes the clauses, in any order, and AS. */
  static Clauses take(Tokens tokens) {
    Clauses clauses = new Clauses(tokens);
    while (!tokens.accept("as")) {
      clauses.clause();
    }
    return clauses;
  }

  private void clause() {
    Token first = tokens.peek();
    if (tokens.accept("using") || tokens.accept("tablespace")) {
      Syntax.name(tokens);
    } else if (tokens.at("with", "(")) {
      tokens.take();
      tokens.skipParentheses();
    } else if (once("REFRESH", "refresh")) {
      refresh = refresh();
    } else if (once("ON PREBUILT TABLE", "on", "prebuilt")) {
      expect(tokens, "table");
      prebuilt = true;
    } else if (once("KEEP DELTAS", "keep")) {
      expect(tokens, "deltas", "for");
      long millis = Durations.take(tokens, "KEEP DELTAS FOR", Durations.SHORTEST_MILLIS).value();
      keepDeltas = new Stated<>(millis, first.place());
    } else {
      throw expected("AS", first, first.is("on") || first.is("every") ? TIMINGS : Syntax.VIEW);
    }
  }

  private boolean once(String clause, String... words) {
    if (tokens.at(words) && !seen.add(clause)) {
      throw error(tokens.peek().place(), clause + " is given twice", "Remove one of the two.");
    }
    return tokens.accept(words);
  }

  private Refresh refresh() {
    Place place = tokens.peek().place();
    Stated<Method> method = null;
    if (tokens.accept("fast")) {
      method = new Stated<>(Method.FAST, place);
    } else if (tokens.accept("complete")) {
      method = new Stated<>(Method.COMPLETE, place);
    } else {
      tokens.accept("force");
    }
    place = tokens.peek().place();
    List<TableReference> watched = new ArrayList<>();
    Timing timing = timing(watched);
    return new Refresh(
        method, timing == null ? null : new Stated<>(timing, place), List.copyOf(watched), group());
  }

  private @Nullable Timing timing(List<TableReference> watched) {
    if (tokens.accept("on", "commit")) {
      return Timing.ON_COMMIT;
    } else if (tokens.accept("on", "demand")) {
      return Timing.ON_DEMAND;
    } else if (tokens.accept("every")) {
      return Timing.every(
          Duration.ofMillis(Durations.take(tokens, "EVERY", Durations.SHORTEST_MILLIS).value()));
    } else if (tokens.accept("on", "change")) {
      if (tokens.accept("of")) {
        do {
          watched.add(Syntax.qualifiedName(tokens));
        } while (tokens.accept(","));
      }
      return bounds();
    } else if (tokens.at("on") && !tokens.at("on", "prebuilt")) {
      throw expected("COMMIT, DEMAND or CHANGE", tokens.peek(1), TIMINGS);
    }
    return null;
  }

  /** A bound that is left out gives way to the one that is stated. */
  private Timing bounds() {
    Stated<Long> min = null;
    Stated<Long> max = null;
    while (tokens.at("min") || tokens.at("max")) {
      if (once("MIN", "min")) {
        min = Durations.take(tokens, "MIN", 0);
      } else if (once("MAX", "max")) {
        max = Durations.take(tokens, "MAX", Durations.SHORTEST_MILLIS);
      }
    }
    if (min != null && max != null && min.value() > max.value()) {
      throw error(min.place(), "MIN is above MAX", "Lower MIN, or raise MAX.");
    }
    long least = min == null ? Refresh.ON_CHANGE.minMillis() : min.value();
    long most = max == null ? Math.max(least, Refresh.ON_CHANGE.maxMillis()) : max.value();
    return Timing.onChange(Duration.ofMillis(Math.min(least, most)), Duration.ofMillis(most));
  }

  private @Nullable Stated<String> group() {
    if (!tokens.accept("in")) {
      return null;
    }
    expect(tokens, "group");
    Token name = tokens.at("default") ? tokens.take() : Syntax.name(tokens);
    return new Stated<>(name.is("default") ? name.word() : name.text(), name.place());
  }
}
