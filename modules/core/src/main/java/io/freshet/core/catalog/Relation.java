package io.freshet.core.catalog;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Something that a query can name after FROM. */
public sealed interface Relation permits Table, Relation.PlainView, Relation.Uncapturable {
  TableName name();

  /** A view of the source, with its query in the source's own spelling. */
  record PlainView(TableName name, List<Column> columns, String query) implements Relation {}

  /**
   * A relation whose changes the log does not carry.
   *
   * @param reason completes a sentence that starts with the name: "is a foreign table"
   * @param watchable a description without columns, if a stream can tell when the rows may have
   *     changed
   */
  record Uncapturable(TableName name, String reason, @Nullable Table watchable)
      implements Relation {
    /** One that cannot be watched either. */
    public Uncapturable(TableName name, String reason) {
      this(name, reason, null);
    }
  }
}
