package io.freshet.sql.bind;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Dialect;
import io.freshet.core.value.Type;
import io.freshet.sql.algebra.Obstacle;
import io.freshet.sql.function.mysql.MysqlFunctions;
import io.freshet.sql.function.mysql.MysqlTypes;
import io.freshet.sql.function.mysql.MysqlTypes.Family;
import io.freshet.sql.mysql.MysqlResolver;
import io.freshet.sql.mysql.Session;
import io.freshet.sql.mysql.StoringRules;
import io.freshet.sql.parse.MysqlNames;
import io.freshet.sql.parse.ParsedQuery;
import io.freshet.sql.parse.Refusal;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.WindowCall;
import io.freshet.sql.token.Token;
import io.freshet.sql.token.Tokens;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** MySQL's and MariaDB's side of {@link Operations}. Each view has its own. */
final class MysqlOperations extends Operations {
  /** The modes under which a query means so much else that none is fast. */
  private static final List<String> FOREIGN_MODES =
      List.of("ORACLE", "MSSQL", "EMPTY_STRING_IS_NULL", "PAD_CHAR_TO_FULL_LENGTH");

  final Session session;
  final MysqlResolver mysql;
  final StoringRules storing;

  /** The columns that are known to come from a table's column that may be NULL. */
  private final Set<Expression> nullable = new HashSet<>();

  /** Whether the query may read all visible columns of a table at once. */
  private boolean readsAllColumns;

  MysqlOperations(Catalog catalog, Session session, MysqlResolver resolver) {
    super(catalog, resolver);
    this.session = session;
    this.mysql = resolver;
    this.storing = resolver.storing();
  }

  @Override
  Operations forView() {
    return new MysqlOperations(catalog, session, new MysqlResolver(session));
  }

  @Override
  Operations forPlainView(TableName view) {
    return new MysqlOperations(catalog, session, mysql.within(view));
  }

  @Override
  Map<String, String> weights() {
    return mysql.weights();
  }

  @Override
  ParsedQuery parse(List<Token> query) {
    for (Tokens tokens = new Tokens(query); !tokens.atEnd(); tokens.take()) {
      readsAllColumns |= tokens.at("natural") || tokens.at("*", ",") || tokens.at("*", "from");
    }
    return ParsedQuery.ofMysql(query, session.foldsTables());
  }

  @Override
  void requireSettings(List<Token> query) {
    for (Token token : query) {
      String written = token.kind() == Token.Kind.STRING ? token.through(token) : "";
      if (written.startsWith("\"")) {
        requireNoMode(
            token, "ANSI_QUOTES", "Write a name in backticks, a string in single quotes.");
      }
      if (written.contains("\\")) {
        requireNoMode(
            token, "NO_BACKSLASH_ESCAPES", "Write a backslash as CHAR(92 USING utf8mb4).");
      } else if (token.is("||")) {
        requireNoMode(token, "PIPES_AS_CONCAT", "Write CONCAT(a, b), or OR.");
      }
    }
    for (Token token : query) {
      if (token.is("not") && session.hasMode("HIGH_NOT_PRECEDENCE")) {
        throw new Refusal(token.place(), "NOT is not supported under HIGH_NOT_PRECEDENCE", null);
      }
    }
    for (String mode : FOREIGN_MODES) {
      if (session.hasMode(mode)) {
        throw new Refusal(query.get(0).place(), "the sql_mode " + mode + " is not supported", null);
      }
    }
  }

  /** A file is split into tokens before the source is known, so these cannot be honoured. */
  private void requireNoMode(Token token, String mode, String fix) {
    if (session.mayHaveMode(mode)) {
      throw token
          .place()
          .error(
              ErrorCode.BAD_QUERY,
              token + " has two meanings, since the source's sql_mode has " + mode,
              fix);
    }
  }

  @Override
  boolean has(Habit habit) {
    return habit != Habit.NO_TOTAL_OF_NOTHING || !session.rollsUpNothing();
  }

  @Override
  String columnName(String name) {
    return MysqlNames.fold(name);
  }

  @Override
  String rangeName(String name) {
    return session.foldsTables() ? MysqlNames.fold(name) : name;
  }

  /** The source names an expression by its text, which no query is expected to repeat. */
  @Override
  String itemName(SqlNode item) {
    return item instanceof SqlIdentifier
        ? ParsedQuery.name(item)
        : "\0" + item.getParserPosition().getLineNum();
  }

  @Override
  List<Namespace.Binding> columns(Table table, List<Namespace.Binding> columns) {
    mysql.reads(table.name());
    for (Column column : table.columns()) {
      if (column.nullable()) {
        Namespace.find(columns, column.name()).ifPresent(found -> nullable.add(found.require()));
      }
    }
    if (!readsAllColumns) {
      return columns;
    }
    Dialect dialect = catalog.dialect();
    String name = dialect.quote(table.name().schema()) + "." + dialect.quote(table.name().name());
    List<String> visible =
        catalog.describe("SELECT * FROM " + name).stream().map(Column::name).toList();
    return columns.stream()
        .map(c -> new Namespace.Binding(c.name(), c.value(), !visible.contains(c.name())))
        .toList();
  }

  /** In a condition, IS NULL also finds the zero date in a column that is NOT NULL. */
  @Override
  Expression call(String name, List<Expression> arguments) {
    if (name.matches("is ?null")
        && arguments.get(0) instanceof Field column
        && MysqlTypes.family(column).hasDay()
        && !nullable.contains(column)) {
      return super.call(name, List.of(MysqlFunctions.call("nonzero", column.type(), column)));
    }
    return super.call(name, arguments);
  }

  @Override
  Expression function(ExpressionBinder expressions, @Nullable LaterSteps laterSteps, SqlNode node) {
    return new MysqlFunctionBinder(this, expressions, laterSteps).bind(node);
  }

  @Override
  Expression number(String digits) {
    return mysql.number(digits);
  }

  @Override
  Expression string(String text) {
    return mysql.string(text);
  }

  @Override
  Expression collate(Expression value, List<String> path) {
    String name = path.get(0);
    return mysql.collate(value, new Collation(name, Collation.Provider.BINARY, name, false));
  }

  @Override
  Expression handOver(Expression value, Handover where) {
    return switch (where) {
      case STORED -> storing.stored(value);
      case PERHAPS_STORED -> storing.perhapsStored(value);
      case SUBQUERY -> storing.ofSubquery(value);
      case PICKED -> storing.picked(value);
    };
  }

  /** A number that passes through several UNIONs on its way to text is printed as at the start. */
  @Override
  List<Expression> unifySides(Expression left, Expression right) {
    Set<Family> families = EnumSet.of(MysqlTypes.family(left), MysqlTypes.family(right));
    if (families.contains(Family.TEXT)
        && (families.contains(Family.DECIMAL) || families.contains(Family.DATETIME))) {
      throw new Obstacle("a set operation mixes text with other values", "cast them to CHAR");
    }
    return unify(List.of(left, right)).stream().map(storing::stored).toList();
  }

  @Override
  Type windowType(WindowCall.Kind kind, List<Expression> arguments) {
    return switch (kind) {
      case ROW_NUMBER, RANK, DENSE_RANK, NTILE -> storing.rankType();
      case PERCENT_RANK, CUME_DIST -> {
        if (session.isMariaDb()) {
          throw new Obstacle("MariaDB's PERCENT_RANK and CUME_DIST are not supported", null);
        }
        yield MysqlTypes.DOUBLE;
      }
      default -> arguments.get(0).type();
    };
  }

  /** As a decimal, so that no bound overflows or falls below an unsigned zero. */
  @Override
  Expression distance(Expression amount, Type key) {
    if (!MysqlTypes.family(key).isNumber() || MysqlTypes.digits(key).hidesAny()) {
      throw new Obstacle("a RANGE distance along " + key.name() + " is not supported", null);
    }
    return call("+", List.of(amount, number("0.")));
  }

  @Override
  @Nullable Expression shown(Expression value, Type type) {
    return storing.shown(value, type);
  }
}
