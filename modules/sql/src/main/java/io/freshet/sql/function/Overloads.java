package io.freshet.sql.function;

import io.freshet.core.value.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** PostgreSQL's choice among the functions or operators of one name. */
final class Overloads {
  private Overloads() {}

  /** The overload for arguments as the user wrote them; empty if there is none or no best one. */
  static Optional<Signature> choose(List<Signature> all, List<Type> arguments) {
    List<Signature> candidates =
        all.stream()
            .filter(each -> each.takes(arguments.size()) && each.instantiate(arguments).isPresent())
            .toList();
    List<Type> known = arguments.stream().filter(type -> !Types.isUnknown(type)).toList();
    for (Signature candidate : candidates) {
      boolean oneUnknown = candidate.isOperator() && arguments.size() == 2 && known.size() == 1;
      List<Type> assumed = oneUnknown ? List.of(known.get(0), known.get(0)) : arguments;
      if (count(candidate, assumed, Types::same) == assumed.size()) {
        return Optional.of(candidate);
      }
    }
    candidates = best(candidates, each -> count(each, arguments, Types::same));
    candidates = best(candidates, each -> count(each, arguments, Overloads::isSameOrPreferred));
    if (candidates.size() > 1) {
      candidates = byCategoryOfUnknowns(candidates, arguments);
    }
    if (candidates.size() > 1
        && !known.isEmpty()
        && known.stream().allMatch(type -> Types.same(type, known.get(0)))) {
      List<Type> assumed = Collections.nCopies(arguments.size(), known.get(0));
      candidates =
          candidates.stream().filter(each -> each.instantiate(assumed).isPresent()).toList();
    }
    return candidates.size() == 1 ? Optional.of(candidates.get(0)) : Optional.empty();
  }

  /** The overload that was chosen for arguments, which have since been converted to its types. */
  static Optional<Signature> chosen(List<Signature> all, List<Type> arguments) {
    return all.stream()
        .filter(each -> each.takes(arguments.size()))
        .filter(
            each ->
                IntStream.range(0, arguments.size())
                    .allMatch(i -> each.parameter(i).fits(arguments.get(i))))
        .max(Comparator.comparingInt(each -> count(each, arguments, (a, b) -> true)));
  }

  private static boolean isSameOrPreferred(Type declared, Type argument) {
    return Types.same(declared, argument)
        || (Types.isPreferred(declared) && Types.category(declared) == Types.category(argument));
  }

  private static int count(
      Signature signature, List<Type> arguments, BiFunction<Type, Type, Boolean> test) {
    int count = 0;
    for (int i = 0; i < arguments.size(); i++) {
      if (signature.parameter(i) instanceof Parameter.Exact exact
          && test.apply(exact.type(), arguments.get(i))) {
        count++;
      }
    }
    return count;
  }

  private static List<Signature> best(List<Signature> candidates, ToIntFunction<Signature> score) {
    int best = candidates.stream().mapToInt(score).max().orElse(0);
    return candidates.stream().filter(each -> score.applyAsInt(each) == best).toList();
  }

  /** An unknown literal is a string if any candidate takes one, else what all candidates take. */
  private static List<Signature> byCategoryOfUnknowns(
      List<Signature> candidates, List<Type> arguments) {
    List<Signature> kept = new ArrayList<>(candidates);
    for (int i = 0; i < arguments.size(); i++) {
      if (!Types.isUnknown(arguments.get(i))) {
        continue;
      }
      int at = i;
      List<Parameter> offered = candidates.stream().map(each -> each.parameter(at)).toList();
      List<Types.Category> categories =
          offered.stream().map(Overloads::category).distinct().toList();
      if (categories.size() > 1 && !categories.contains(Types.Category.STRING)) {
        return candidates;
      }
      Types.Category wanted = categories.size() > 1 ? Types.Category.STRING : categories.get(0);
      boolean preferred =
          offered.stream().anyMatch(each -> category(each) == wanted && isPreferred(each));
      kept.removeIf(
          each ->
              category(each.parameter(at)) != wanted
                  || (preferred && !isPreferred(each.parameter(at))));
    }
    return kept.isEmpty() ? candidates : kept;
  }

  private static Types.Category category(Parameter parameter) {
    return parameter instanceof Parameter.Exact exact
        ? Types.category(exact.type())
        : Types.Category.POLYMORPHIC;
  }

  private static boolean isPreferred(Parameter parameter) {
    return parameter instanceof Parameter.Exact exact && Types.isPreferred(exact.type());
  }
}
