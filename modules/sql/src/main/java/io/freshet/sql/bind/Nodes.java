package io.freshet.sql.bind;

import io.freshet.sql.parse.Form;
import io.freshet.sql.parse.ParsedQuery;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.util.Litmus;
import org.jspecify.annotations.Nullable;

/** Questions about syntax trees. */
final class Nodes {
  private Nodes() {}

  /** The first node of a tree that is wanted. */
  static Optional<SqlNode> find(@Nullable SqlNode node, Predicate<SqlNode> wanted) {
    if (node == null || wanted.test(node)) {
      return Optional.ofNullable(node);
    }
    List<SqlNode> children =
        node instanceof SqlCall call
            ? call.getOperandList()
            : node instanceof SqlNodeList list ? list : List.of();
    for (SqlNode child : children) {
      Optional<SqlNode> found = find(child, wanted);
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  /** Whether two trees are written alike. */
  static boolean same(SqlNode first, SqlNode second) {
    return first.equalsDeep(second, Litmus.IGNORE);
  }

  /** The names of the columns in an expression that has no subquery. */
  static List<List<String>> columnPaths(SqlNode node) {
    if (node instanceof SqlIdentifier) {
      return List.of(ParsedQuery.names(node));
    }
    List<SqlNode> operands = Form.of(node) == null ? List.of() : Form.operands(node);
    return operands.stream()
        .limit(Form.COLLATE.matches(node) ? 1 : operands.size())
        .flatMap(operand -> columnPaths(operand).stream())
        .toList();
  }

  static boolean isQuery(SqlNode node) {
    return node.isA(SqlKind.QUERY);
  }

  static List<SqlNode> conjuncts(SqlNode condition) {
    return Form.AND.matches(condition)
        ? Form.operands(condition).stream().flatMap(part -> conjuncts(part).stream()).toList()
        : List.of(condition);
  }

  static List<String> names(List<SqlNode> identifiers) {
    return identifiers.stream().map(ParsedQuery::name).toList();
  }

  /** The name if the node is one without a qualifier. */
  static @Nullable String simpleName(SqlNode node) {
    return node instanceof SqlIdentifier identifier && identifier.isSimple()
        ? ParsedQuery.name(node)
        : null;
  }

  /**
   * The index of the column that a whole number in ORDER BY or GROUP BY stands for, or -1. MySQL
   * takes any other number there for a constant.
   */
  static int ordinal(SqlNode node) {
    BigInteger position = Form.NUMBER.matches(node) ? wholeNumber(Form.label(node)) : null;
    return position != null && position.bitLength() < Integer.SIZE ? position.intValue() - 1 : -1;
  }

  /** The value of a number in any radix, or null if it has a point or an exponent. */
  static @Nullable BigInteger wholeNumber(String digits) {
    if (!digits.matches("(?i)-?(\\d+|0[xob]\\p{XDigit}+)")) {
      return null;
    }
    String lower = digits.toLowerCase(Locale.ROOT);
    int radix = lower.contains("x") ? 16 : lower.contains("o") ? 8 : lower.contains("b") ? 2 : 10;
    return new BigInteger(lower.replaceFirst("^(-?)0[xob]", "$1"), radix);
  }

  /** The name that PostgreSQL gives to a column without an alias. */
  static String columnName(SqlNode node) {
    String name = ownName(node);
    if (name != null) {
      return name;
    } else if (Form.COLLATE.matches(node)) {
      return columnName(Form.operand(node, 0));
    } else if (Form.CAST.matches(node)) {
      return typeName(Form.label(node));
    }
    return Form.CASE.matches(node) || Form.SIMPLE_CASE.matches(node) ? "case" : "?column?";
  }

  private static @Nullable String ownName(SqlNode node) {
    Form form = Form.of(node);
    if (node instanceof SqlIdentifier) {
      return ParsedQuery.name(node);
    } else if (form == null) {
      return node.getKind() == SqlKind.OVER ? ownName(((SqlCall) node).operand(0)) : null;
    }
    List<SqlNode> operands = Form.operands(node);
    return switch (form) {
      case FUNCTION -> Form.label(node);
      case CAST, COLLATE, SUBSCRIPT, SLICE -> ownName(operands.get(0));
      case CASE, SIMPLE_CASE -> ownName(operands.get(operands.size() - 1));
      case ARRAY, ARRAY_QUERY -> "array";
      case EXISTS -> "exists";
      case SCALAR_QUERY -> firstColumnName(operands.get(0));
      default -> null;
    };
  }

  private static String firstColumnName(SqlNode query) {
    if (query instanceof SqlSelect select) {
      SqlNode item = select.getSelectList().get(select.getSelectList().size() - 1);
      return columnName(item.getKind() == SqlKind.AS ? ((SqlCall) item).operand(1) : item);
    } else if (query.getKind() == SqlKind.VALUES) {
      return "column1";
    }
    return firstColumnName(
        query instanceof SqlWith with ? with.body : ((SqlCall) query).operand(0));
  }

  private static String typeName(String written) {
    String type =
        written.toLowerCase(Locale.ROOT).replaceAll("\\(.*\\)|\\[.*|\"|.*\\.", " ").strip();
    String word = type.split("\\s+", -1)[0];
    return switch (word) {
      case "smallint" -> "int2";
      case "int", "integer" -> "int4";
      case "bigint" -> "int8";
      case "real" -> "float4";
      case "double", "float" -> "float8";
      case "decimal", "dec" -> "numeric";
      case "boolean" -> "bool";
      case "char", "character" -> type.contains("varying") ? "varchar" : "bpchar";
      case "time", "timestamp" -> type.matches(".*\\bwith\\b.*") ? word + "tz" : word;
      default -> word;
    };
  }
}
