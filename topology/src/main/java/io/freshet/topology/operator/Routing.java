package io.freshet.topology.operator;

import io.freshet.core.row.Row;
import java.util.function.Function;

/** How the rows of an operator's input are spread over the partitions. */
public sealed interface Routing {
  /** Rows with equal keys meet in one partition. Making the key must not fail. */
  record ByKey(Function<Row, byte[]> key) implements Routing {}

  /** All rows go to the first partition. */
  record First() implements Routing {}

  /** Every partition gets every row. */
  record Everywhere() implements Routing {}
}
