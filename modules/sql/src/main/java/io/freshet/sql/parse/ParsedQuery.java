package io.freshet.sql.parse;

import io.freshet.sql.token.Place;
import io.freshet.sql.token.Token;
import io.freshet.sql.token.Tokens;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.avatica.util.Quoting;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.parser.babel.SqlBabelParserImpl;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.jspecify.annotations.Nullable;

/** The syntax tree of a query, with the way back from its nodes to the user's text. */
public final class ParsedQuery {
  private static final SqlParser.Config CONFIG =
      SqlParser.config()
          .withParserFactory(SqlBabelParserImpl.FACTORY)
          .withQuoting(Quoting.DOUBLE_QUOTE)
          .withConformance(SqlConformanceEnum.BABEL)
          .withIdentifierMaxLength(Integer.MAX_VALUE);

  private final List<Token> lines = new ArrayList<>();
  private final SqlNode root;

  /**
   * Parses a query that PostgreSQL has accepted.
   *
   * @throws Refusal at syntax that has no respelling
   */
  public static ParsedQuery ofPostgres(List<Token> query) {
    return new ParsedQuery(new PostgresQuerySpeller(new Tokens(query)));
  }

  /**
   * As {@link #ofPostgres}, for MySQL. The names of columns are folded by {@link MysqlNames}.
   *
   * @param foldsTables whether the aliases of tables are too
   */
  public static ParsedQuery ofMysql(List<Token> query, boolean foldsTables) {
    return new ParsedQuery(new MysqlQuerySpeller(new Tokens(query), foldsTables));
  }

  private ParsedQuery(QuerySpeller speller) {
    StringBuilder text = new StringBuilder();
    speller.statement().write(text, lines);
    try {
      root = SqlParser.create(text.toString(), CONFIG).parseQuery();
    } catch (SqlParseException e) {
      throw Refusal.unexpected(token(e.getPos()));
    }
  }

  public SqlNode root() {
    return root;
  }

  /** Where a node is in the user's text; for an operation, where its operator is. */
  public Place place(SqlNode node) {
    return token(node.getParserPosition()).place();
  }

  private Token token(@Nullable SqlParserPos position) {
    int line = position == null ? 1 : position.getLineNum();
    return lines.get(Math.max(1, Math.min(line, lines.size())) - 1);
  }

  /** The parts of a dotted name. A star is the empty string. */
  public static List<String> names(SqlNode identifier) {
    return ((SqlIdentifier) identifier).names.stream().map(Spelling::decode).toList();
  }

  /** The last part of a dotted name. */
  public static String name(SqlNode identifier) {
    List<String> names = names(identifier);
    return names.get(names.size() - 1);
  }
}
