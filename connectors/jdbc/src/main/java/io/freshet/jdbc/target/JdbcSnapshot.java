package io.freshet.jdbc.target;

import io.freshet.core.row.WeightedRow;
import io.freshet.core.target.Generation;
import io.freshet.core.target.TargetSnapshot;
import io.freshet.core.target.TargetState;
import io.freshet.jdbc.books.Progress;
import io.freshet.jdbc.books.Staging;
import io.freshet.jdbc.table.ViewTables;
import java.util.Optional;
import java.util.function.Consumer;

/** A transaction that sees one moment. */
final class JdbcSnapshot implements TargetSnapshot {
  private final Link link;
  private final long group;
  private final Optional<TargetState> state;
  private boolean closed;

  JdbcSnapshot(Link link, long group, Optional<TargetState> state) {
    this.link = link;
    this.group = group;
    this.state = state;
  }

  @Override
  public Optional<TargetState> state() {
    return state;
  }

  @Override
  public void read(Generation generation, Consumer<WeightedRow> rows) {
    link.runOn(
        generation,
        books -> {
          new ViewTables(books, generation.table())
              .read(row -> rows.accept(new WeightedRow(row, 1)));
          Staging staged = new Progress(books, group).staging(generation.id());
          staged.read(false, rows);
          staged.read(true, rows);
          return true;
        });
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      link.end();
    }
  }
}
