package io.freshet.sql.bind;

import io.freshet.sql.parse.Form;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.SqlNode;

/** The parts of a {@link Form#FUNCTION}. */
record FunctionCall(SqlNode node) {
  private static final Set<Form> CLAUSES =
      EnumSet.of(Form.BUILT_IN, Form.DISTINCT, Form.ORDER_BY, Form.WITHIN_GROUP, Form.FILTER);

  String name() {
    return Form.label(node);
  }

  List<SqlNode> arguments() {
    return Form.operands(node).stream().filter(part -> !CLAUSES.contains(Form.of(part))).toList();
  }

  boolean has(Form clause) {
    return Form.operands(node).stream().anyMatch(clause::matches);
  }

  /** The operands of a clause; none if it is absent. */
  List<SqlNode> list(Form clause) {
    return Form.operands(node).stream()
        .filter(clause::matches)
        .findFirst()
        .map(Form::operands)
        .orElse(List.of());
  }
}
