package io.freshet.sql.answer;

import io.freshet.core.row.Row;
import io.freshet.core.row.RowCodec;
import io.freshet.core.value.Type;
import io.freshet.sql.optimize.UniqueKeys;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.Program;
import java.util.List;
import java.util.stream.Stream;

/** Where two right answers to one query may differ. */
public final class Latitude {
  /** Nowhere: even the spelling of values counts. */
  public static final Latitude NONE = new Latitude(List.of(), List.of(), List.of());

  private final List<Type> types;
  private final List<Integer> key;
  private final List<Shape> shapes;

  private Latitude(List<Type> types, List<Integer> key, List<Shape> shapes) {
    this.types = types;
    this.key = key;
    this.shapes = shapes;
  }

  /** What SQL leaves open in a program's answer. */
  public static Latitude of(Program program) {
    Plan plan = program.runnable();
    List<Shape> shapes =
        Stream.of(true, false).map(pairing -> new Analysis(pairing).of(plan)).distinct().toList();
    return new Latitude(
        plan.types(),
        UniqueKeys.of(plan),
        shapes.stream().anyMatch(Shape::isExact) ? List.of() : shapes);
  }

  /** Whether the query has just one right answer. */
  public boolean isExact() {
    return shapes.isEmpty();
  }

  /** Each holds for any two right answers. */
  List<Shape> shapes() {
    return shapes;
  }

  List<Type> types() {
    return types;
  }

  /** What the two sides of a changed row share, as far as that is known. */
  byte[] key(Row row) {
    return RowCodec.encode(row.select(key));
  }
}
