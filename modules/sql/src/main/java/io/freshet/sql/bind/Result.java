package io.freshet.sql.bind;

import io.freshet.sql.algebra.Query;
import io.freshet.sql.algebra.Rows;
import io.freshet.sql.algebra.Terms;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.token.Place;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A bound query.
 *
 * @param places where each column is defined
 * @param stored whether the source stores its rows before another query reads them as a table
 */
record Result(Query query, List<String> names, List<Place> places, boolean stored) {
  Rows rows() {
    return query.rows();
  }

  List<Expression> values() {
    return query.values();
  }

  Result with(Query other) {
    return new Result(other, names, places, stored);
  }

  Result map(UnaryOperator<Expression> change) {
    return with(new Query(rows(), values().stream().map(change).toList()));
  }

  /** Gives the first columns the names of an alias's list. */
  Result renamed(List<String> first) {
    return new Result(
        query, Terms.concat(first, names.subList(first.size(), names.size())), places, stored);
  }
}
