package io.freshet.sql.bind;

import io.freshet.sql.algebra.Query;
import io.freshet.sql.algebra.Rows;
import io.freshet.sql.algebra.Terms;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.token.Place;
import java.util.List;

/**
 * A bound query.
 *
 * @param places where each column is defined
 */
record Result(Query query, List<String> names, List<Place> places) {
  Rows rows() {
    return query.rows();
  }

  List<Expression> values() {
    return query.values();
  }

  Result with(Query other) {
    return new Result(other, names, places);
  }

  /** Gives the first columns the names of an alias's list. */
  Result renamed(List<String> first) {
    return new Result(
        query, Terms.concat(first, names.subList(first.size(), names.size())), places);
  }
}
