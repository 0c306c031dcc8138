package io.freshet.sql.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The values of strings and names with escapes. A bad escape is left for the source to report. */
final class Escapes {
  private static final Pattern BACKSLASH =
      Pattern.compile(
          "\\\\(?:([0-7]{1,3})|x(\\p{XDigit}{1,2})|u(\\p{XDigit}{4})|U(00\\p{XDigit}{6})|(.))",
          Pattern.DOTALL);

  private Escapes() {}

  /** The value of the body of {@code E'...'}. */
  static String backslash(String body) {
    StringBuilder value = new StringBuilder();
    // Octal and hexadecimal escapes are bytes, several of which may make one character.
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Matcher escape = BACKSLASH.matcher(body);
    int done = 0;
    while (escape.find()) {
      boolean isByte = escape.group(1) != null || escape.group(2) != null;
      if (escape.start() > done || !isByte) {
        value.append(bytes.toString(UTF_8)).append(body, done, escape.start());
        bytes.reset();
      }
      if (escape.group(1) != null) {
        bytes.write(Integer.parseInt(escape.group(1), 8));
      } else if (escape.group(2) != null) {
        bytes.write(Integer.parseInt(escape.group(2), 16));
      } else if (escape.group(5) == null) {
        value.append(character(escape.group(3) != null ? escape.group(3) : escape.group(4)));
      } else {
        int control = "bfnrtv".indexOf(escape.group(5));
        value.append(control < 0 ? escape.group(5) : "\b\f\n\r\t\013".charAt(control));
      }
      done = escape.end();
    }
    return value.append(bytes.toString(UTF_8)).append(body, done, body.length()).toString();
  }

  /** The value of the body of {@code U&'...'} or {@code U&"..."}. */
  static String unicode(String body, String escape) {
    String mark = Pattern.quote(escape);
    return Pattern.compile(mark + "(?:" + mark + "|\\+?((?<=\\+)\\p{XDigit}{6}|\\p{XDigit}{4}))")
        .matcher(body)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    found.group(1) == null ? escape : character(found.group(1))));
  }

  private static String character(String hex) {
    int codePoint = Integer.parseInt(hex, 16);
    return Character.isValidCodePoint(codePoint) ? Character.toString(codePoint) : "?";
  }

  /** The value of the body of a string of MySQL's, in which LIKE's wildcards keep their escapes. */
  static String mysql(String body) {
    StringBuilder value = new StringBuilder();
    for (int i = 0; i < body.length(); i++) {
      char c = body.charAt(i);
      if (c == '\\') {
        c = body.charAt(++i);
        int control = "0bnrtZ".indexOf(c);
        value.append(c == '%' || c == '_' ? "\\" : "");
        c = control < 0 ? c : "\0\b\n\r\t\032".charAt(control);
      }
      value.append(c);
    }
    return value.toString();
  }
}
