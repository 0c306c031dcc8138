package io.freshet.sql.function;

import io.freshet.core.value.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * What one overload takes and gives.
 *
 * @param text as the table spells it: {@code round(numeric, int): numeric}
 * @param variadic whether the last parameter stands for one or more arguments
 * @param results one type, or a set-returning function's columns
 */
record Signature(
    String text,
    String name,
    List<Parameter> parameters,
    boolean variadic,
    List<Parameter> results) {

  static Signature parse(String text) {
    int open = text.indexOf('(');
    int close = text.indexOf("): ");
    return new Signature(
        text,
        text.substring(0, open),
        parameters(text.substring(open + 1, close).replace("...", "")),
        text.contains("..."),
        parameters(text.substring(close + "): ".length()).replace("setof ", "")));
  }

  private static List<Parameter> parameters(String list) {
    return list.isEmpty()
        ? List.of()
        : Arrays.stream(list.split(", ", -1)).map(Parameter::named).toList();
  }

  boolean isOperator() {
    return !Character.isLetter(name.charAt(0));
  }

  boolean takes(int arguments) {
    return variadic ? arguments >= parameters.size() : arguments == parameters.size();
  }

  Parameter parameter(int index) {
    return parameters.get(Math.min(index, parameters.size() - 1));
  }

  /** The types that the arguments must be converted to, then the results; empty if none will do. */
  Optional<List<Type>> instantiate(List<Type> arguments) {
    List<Type> identical = new ArrayList<>();
    List<Type> compatible = new ArrayList<>();
    for (int i = 0; i < arguments.size(); i++) {
      Type argument = arguments.get(i);
      if (parameter(i) instanceof Parameter.Exact exact) {
        if (!Types.convertsImplicitly(argument, exact.type())) {
          return Optional.empty();
        }
      } else if (parameter(i) instanceof Parameter.Any any
          && any != Parameter.Any.ANY
          && !Types.isUnknown(argument)) {
        if (!any.fits(argument)) {
          return Optional.empty();
        }
        (any.isCompatible() ? compatible : identical)
            .add(any.isArray() ? Types.scalar(argument) : argument);
      }
    }
    Optional<Type> common = Types.common(compatible);
    if (common.isEmpty()
        || !identical.stream().allMatch(type -> Types.same(type, identical.get(0)))) {
      return Optional.empty();
    }
    Type element = identical.isEmpty() ? Type.TEXT : Types.withoutModifiers(identical.get(0));
    List<Type> types = new ArrayList<>();
    for (int i = 0; i < arguments.size(); i++) {
      types.add(
          parameter(i) == Parameter.Any.ANY && !Types.isUnknown(arguments.get(i))
              ? arguments.get(i)
              : concrete(parameter(i), element, common.get()));
    }
    results.forEach(result -> types.add(concrete(result, element, common.get())));
    return Optional.of(types);
  }

  private static Type concrete(Parameter parameter, Type element, Type common) {
    if (parameter instanceof Parameter.Exact exact) {
      return exact.type();
    }
    Parameter.Any any = (Parameter.Any) parameter;
    Type scalar = any.isCompatible() ? common : element;
    return any.isArray() ? Type.arrayOf(scalar) : scalar;
  }
}
