package io.freshet.app.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.javalin.http.Context;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.Map;

/** One call of the API, in the form in which a process passes it on to another. */
record Call(String route, Map<String, List<String>> parameters, String body) {
  /** Of the request line and the headers. */
  static final int MAX_HEAD_BYTES = 64 << 10;

  /** Holds the largest views file, in whichever encoding it was saved. */
  static final int MAX_BODY_BYTES = 16 << 20;

  static Call of(String route, Context request) throws IOException {
    byte[] bytes = request.bodyInputStream().readNBytes(MAX_BODY_BYTES + 1);
    if (bytes.length > MAX_BODY_BYTES) {
      throw new FreshetException(
          ErrorCode.LIMIT_EXCEEDED,
          "the request's body is larger than " + (MAX_BODY_BYTES >> 20) + " MiB",
          "Send only the views' definitions, without data.");
    }
    try {
      return new Call(
          route,
          request.queryParamMap(),
          UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
    } catch (CharacterCodingException e) {
      throw new FreshetException(
          ErrorCode.BAD_USAGE,
          "the request's body is not UTF-8",
          "Send the file's text in UTF-8.",
          e);
    }
  }
}
