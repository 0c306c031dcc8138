package io.freshet.sql.file;

import io.freshet.sql.token.Token;
import io.freshet.sql.token.Tokens;
import org.jspecify.annotations.Nullable;

/**
 * The name of a relation, where a statement has it.
 *
 * @param first its first token, which is the schema or the database if there is one
 */
public record TableReference(Token first, @Nullable String schema, Token name) {
  /** Takes a name of up to three parts. */
  static TableReference take(Tokens tokens) {
    Token first = tokens.take();
    Token name = first;
    String schema = null;
    while (tokens.at(".") && tokens.peek(1).isLabel()) {
      tokens.take();
      schema = name.text();
      name = tokens.take();
    }
    return new TableReference(first, schema, name);
  }

  public boolean means(ViewDefinition view) {
    return view.isNamed(schema, name.text());
  }

  @Override
  public String toString() {
    return schema == null ? name.text() : schema + "." + name.text();
  }
}
