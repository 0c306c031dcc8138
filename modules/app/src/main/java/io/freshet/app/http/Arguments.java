package io.freshet.app.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.javalin.http.Context;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The parameters and the body of one call, checked. */
final class Arguments {
  /** Of the request line and the headers. */
  static final int MAX_HEAD_BYTES = 64 << 10;

  /** Holds the largest views file, in whichever encoding it was saved. */
  static final int MAX_BODY_BYTES = 16 << 20;

  private final Context request;

  /** Refuses any other parameter: a misspelt {@code dry_run} must not apply a file. */
  Arguments(Context request, String... known) {
    this.request = request;
    for (String name : request.queryParamMap().keySet()) {
      if (!List.of(known).contains(name)) {
        throw wrong(
            request.path() + " has no parameter " + name,
            known.length == 0 ? "It takes none." : "It takes " + String.join(", ", known) + ".");
      }
    }
  }

  List<String> all(String name) {
    return request.queryParams(name);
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
    Optional<String> millis = optional(name);
    if (millis.isPresent() && !millis.get().matches("\\d{1,12}")) {
      throw wrong(name + " is not a number", "Give whole milliseconds.");
    }
    return millis.map(Long::parseLong).map(Duration::ofMillis);
  }

  String body() throws IOException {
    byte[] bytes = request.bodyInputStream().readNBytes(MAX_BODY_BYTES + 1);
    if (bytes.length > MAX_BODY_BYTES) {
      throw new FreshetException(
          ErrorCode.LIMIT_EXCEEDED,
          "the request's body is larger than " + (MAX_BODY_BYTES >> 20) + " MiB",
          "Send only the views' definitions, without data.");
    }
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw wrong("the request's body is not UTF-8", "Send the file's text in UTF-8.");
    }
  }

  private static FreshetException wrong(String problem, String fix) {
    return new FreshetException(ErrorCode.BAD_USAGE, problem, fix);
  }
}
