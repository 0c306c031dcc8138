package io.freshet.sql.parse;

import io.freshet.sql.token.Token;
import io.freshet.sql.token.Tokens;
import java.util.Locale;
import java.util.Set;

/** Respells a FROM clause of MySQL's, in which any inner join may have a condition or lack one. */
final class MysqlFromSpeller extends Speller {
  private static final Set<String> JOIN_WORDS =
      Set.of("natural", "cross", "inner", "left", "right", "outer", "join", "straight_join");
  private static final Set<String> INDEX_HINTS = Set.of("use", "force", "ignore");

  private final QuerySpeller queries;
  private final MysqlNames names;

  MysqlFromSpeller(Tokens tokens, QuerySpeller queries, MysqlNames names) {
    super(tokens);
    this.queries = queries;
    this.names = names;
  }

  void items(Spelling out) {
    out.addList(list(this::joins));
  }

  private Spelling joins() {
    Spelling left = item();
    while (tokens.peek().isAny(JOIN_WORDS)) {
      left = join(left);
    }
    return left;
  }

  private Spelling join(Spelling left) {
    Spelling out = new Spelling(tokens.peek()).add("(").add(left);
    boolean natural = tokens.accept("natural");
    String side = tokens.accept("left") ? "LEFT" : tokens.accept("right") ? "RIGHT" : "";
    if (!tokens.accept("straight_join")) {
      if (!tokens.accept("outer") && !tokens.accept("inner")) {
        tokens.accept("cross");
      }
      expect("join");
    }
    // An outer join must have a condition, so all joins before that are its right side.
    Spelling right = natural || side.isEmpty() ? item() : joins();
    if (natural) {
      out.add("NATURAL " + side + " JOIN").add(right);
    } else if (tokens.accept("using")) {
      queries.columnNames(out.add(side + " JOIN").add(right).add("USING"));
    } else if (tokens.accept("on")) {
      out.add(side + " JOIN").add(right).add("ON").add(queries.expression());
    } else {
      out.add("CROSS JOIN").add(right);
    }
    return out.add(")");
  }

  private Spelling item() {
    Token first = tokens.peek();
    Spelling out = new Spelling(first);
    boolean lateral = tokens.accept("lateral");
    if (atSubquery()) {
      out.add(lateral ? "LATERAL" : "").add(queries.subquery());
    } else if (tokens.accept("(")) {
      Spelling joined = joins();
      while (tokens.accept(",")) {
        joined = new Spelling(first).add("(").add(joined).add("CROSS JOIN").add(joins()).add(")");
      }
      expect(")");
      return joined;
    } else if (tokens.peek(1).is("(")) {
      throw Refusal.unsupported(first, first.text().toUpperCase(Locale.ROOT));
    } else if (tokens.peek(1).is(".")) {
      out.add(Spelling.name(label())).add(tokens.take().text()).add(Spelling.name(label()));
    } else {
      out.add(names.table(label()));
    }
    if (tokens.at("partition")) {
      throw new Refusal(
          tokens.peek().place(), "PARTITION is not supported", "select its rows with WHERE");
    }
    if (tokens.accept("as") || tokens.peek().isName()) {
      out.add("AS").add(names.range(label()));
      queries.columnNames(out);
    }
    while (tokens.peek().isAny(INDEX_HINTS)) {
      while (!tokens.at("(") && !tokens.atEnd()) {
        tokens.take();
      }
      tokens.skipParentheses();
    }
    return out;
  }
}
