package io.freshet.sql.parse;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.error.FreshetException;
import io.freshet.sql.token.Limits;
import io.freshet.sql.token.Token;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;

/** Text for Calcite, in pieces that each remember the user's token that they stand for. */
final class Spelling {
  private final List<Object> parts = new ArrayList<>();
  private final Token origin;
  private int depth;

  /** An empty spelling, whose own text will stand for the token. */
  Spelling(Token origin) {
    this.origin = origin;
  }

  static Spelling form(Form form, Token origin, Spelling... operands) {
    return form(form, "", origin, List.of(operands));
  }

  static Spelling form(Form form, String label, Token origin, Spelling... operands) {
    return form(form, label, origin, List.of(operands));
  }

  static Spelling form(Form form, String label, Token origin, List<Spelling> operands) {
    Spelling call = new Spelling(origin).add("\"" + form + "\"('" + encode(label) + "'");
    operands.forEach(operand -> call.add(",").add(operand));
    return call.add(")");
  }

  /** A call of a function that the grammar itself names, so that no user's can shadow it. */
  static Spelling builtIn(String function, Token origin, List<Spelling> arguments) {
    List<Spelling> operands = new ArrayList<>(arguments);
    operands.add(form(Form.BUILT_IN, origin));
    return form(Form.FUNCTION, function, origin, operands);
  }

  static Spelling name(Token name) {
    return name(name, name.text());
  }

  static Spelling name(Token origin, String name) {
    return new Spelling(origin).add('"' + encode(name) + '"');
  }

  /** Calcite takes no line break in a name, and only Latin-1 in a string. */
  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8);
  }

  static String decode(String text) {
    return URLDecoder.decode(text, UTF_8);
  }

  Spelling add(String text) {
    parts.add(text);
    return this;
  }

  Spelling add(Spelling part) {
    depth = Math.max(depth, part.depth + 1);
    if (depth > Limits.NESTING) {
      throw tooDeep(part.origin);
    }
    parts.add(part);
    return this;
  }

  Spelling addList(List<Spelling> items) {
    for (int i = 0; i < items.size(); i++) {
      add(i == 0 ? "" : ",").add(items.get(i));
    }
    return this;
  }

  static FreshetException tooDeep(Token at) {
    return Limits.exceeded(at.place(), "the query is nested more than %d deep", Limits.NESTING);
  }

  /** Writes a line for each piece, so that a line number of Calcite's leads back to a token. */
  void write(StringBuilder text, List<Token> lines) {
    for (Object part : parts) {
      if (part instanceof Spelling nested) {
        nested.write(text, lines);
      } else {
        text.append(part).append('\n');
        lines.add(origin);
      }
    }
  }
}
