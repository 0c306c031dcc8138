package io.freshet.core.catalog;

import java.util.List;

/** Something that a query can name after FROM. */
public sealed interface Relation permits Table, Relation.PlainView, Relation.Uncapturable {
  TableName name();

  /** A view of the source, with its query in the source's own spelling. */
  record PlainView(TableName name, List<Column> columns, String query) implements Relation {}

  /**
   * A relation whose changes the log does not carry.
   *
   * @param reason completes a sentence that starts with the name: "is a foreign table"
   */
  record Uncapturable(TableName name, String reason) implements Relation {}
}
