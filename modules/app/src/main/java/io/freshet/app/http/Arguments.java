package io.freshet.app.http;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The parameters of one call, checked. */
final class Arguments {
  private final Call call;

  /** Refuses any other parameter: a misspelt {@code dry_run} must not apply a file. */
  Arguments(Call call, String... known) {
    this.call = call;
    for (String name : call.parameters().keySet()) {
      if (!List.of(known).contains(name)) {
        throw wrong(
            "/api/" + call.route() + " has no parameter " + name,
            known.length == 0 ? "It takes none." : "It takes " + String.join(", ", known) + ".");
      }
    }
  }

  List<String> all(String name) {
    return call.parameters().getOrDefault(name, List.of());
  }

  List<String> atLeastOne(String name) {
    if (all(name).isEmpty()) {
      throw wrong("no " + name + " is given", "Add the parameter " + name + ".");
    }
    return all(name);
  }

  Optional<String> optional(String name) {
    if (all(name).size() > 1) {
      throw wrong(name + " is given more than once", "Keep one value.");
    }
    return all(name).stream().findFirst();
  }

  String one(String name) {
    return optional(name).orElseGet(() -> atLeastOne(name).get(0));
  }

  boolean flag(String name) {
    return switch (optional(name).orElse("false")) {
      case "true" -> true;
      case "false" -> false;
      default -> throw wrong(name + " is neither true nor false", "Give true or false.");
    };
  }

  Optional<Duration> millis(String name) {
    return number(name, 12, "Give whole milliseconds.").map(Duration::ofMillis);
  }

  Optional<Long> count(String name) {
    return number(name, 12, "Give a whole number.");
  }

  private Optional<Long> number(String name, int mostDigits, String fix) {
    Optional<String> digits = optional(name);
    if (digits.isPresent() && !digits.get().matches("\\d{1," + mostDigits + "}")) {
      throw wrong(name + " is not a number", fix);
    }
    return digits.map(Long::parseLong);
  }

  /** A time that is given in milliseconds since 1970. */
  Optional<Instant> time(String name) {
    return number(name, 15, "Give milliseconds since 1970.").map(Instant::ofEpochMilli);
  }

  private static FreshetException wrong(String problem, String fix) {
    return new FreshetException(ErrorCode.BAD_USAGE, problem, fix);
  }
}
