package io.freshet.sql.parse;

import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/**
 * A construct of the source's, which Calcite sees as the call {@code "FORM"('label', operand,
 * ...)}. Calls need no precedence, no keywords and no types, in all of which the two dialects
 * differ.
 */
public enum Form {
  /** The label is the digits, perhaps signed. */
  NUMBER,
  STRING,
  BOOLEAN,
  NULL,
  /** The label is the symbol; one operand or two. */
  OPERATOR,
  AND,
  OR,
  NOT,
  /**
   * The label is {@code null}, {@code not null}, {@code true}, {@code false} or {@code unknown}.
   */
  IS,
  IS_DISTINCT,
  /** The value and the bounds; the label is {@code symmetric} or empty. */
  BETWEEN,
  /** The value, then the list. */
  IN,
  /** The label is the operator; the value, then a query or an array. */
  ANY,
  ALL,
  /** The label is the type as written. */
  CAST,
  /** The value and the collation's name. */
  COLLATE,
  /** Conditions and results, then the ELSE. */
  CASE,
  /** The value, candidates and results, then the ELSE. */
  SIMPLE_CASE,
  /** The array and its indexes. */
  SUBSCRIPT,
  /** The array and two bounds for each dimension. */
  SLICE,
  /** A bound that a slice leaves out. */
  OMITTED,
  ARRAY,
  ROW,
  EXISTS,
  SCALAR_QUERY,
  ARRAY_QUERY,
  /** The label is the name. After the arguments come any of the next six forms. */
  FUNCTION,
  /** The name had the schema {@code pg_catalog}, or was a keyword. */
  BUILT_IN,
  DISTINCT,
  ORDER_BY,
  WITHIN_GROUP,
  FILTER,
  ORDINALITY,
  /** The name of a table that is read without its descendants. */
  ONLY,
  /** The label is {@code asc} or {@code desc}, a space, and {@code first} or {@code last}. */
  SORT,
  /** The first item of a select list. */
  DISTINCT_ON,
  /** The only other item of an empty select list. */
  NO_COLUMNS,
  /** An item of ORDER BY; the label is {@code ties} or empty. */
  LIMIT,
  /** An item of ORDER BY. */
  OFFSET,
  /** The last item of a window's ORDER BY; the label is the mode, and the operands are bounds. */
  FRAME,
  /**
   * The label is {@code preceding}, {@code following} or {@code row}; any operand is a distance.
   */
  BOUND,
  ROLLUP,
  CUBE,
  GROUPING_SETS,
  /** The first item of GROUP BY DISTINCT. */
  DISTINCT_SETS;

  /** The form of a node, or null if it is one of Calcite's own. */
  public static @Nullable Form of(SqlNode node) {
    return node.getKind() == SqlKind.OTHER_FUNCTION
        ? valueOf(((SqlCall) node).getOperator().getName())
        : null;
  }

  public boolean matches(SqlNode node) {
    return of(node) == this;
  }

  public static String label(SqlNode form) {
    SqlLiteral label = ((SqlCall) form).operand(0);
    return Spelling.decode(label.getValueAs(String.class));
  }

  public static List<SqlNode> operands(SqlNode form) {
    List<SqlNode> all = ((SqlCall) form).getOperandList();
    return all.subList(1, all.size());
  }

  public static SqlNode operand(SqlNode form, int index) {
    return operands(form).get(index);
  }
}
