package io.freshet.postgres.target;

import static io.freshet.postgres.Connections.quoteIdentifier;

import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.target.Generation;
import io.freshet.core.target.TargetSnapshot;
import io.freshet.core.target.TargetState;
import io.freshet.core.target.ViewTable;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** A read-only transaction under REPEATABLE READ. */
final class PostgresSnapshot implements TargetSnapshot {
  private final TargetSession session;
  private final Ownership ownership;
  private final Staging staging;
  private final Function<SQLException, FreshetException> failure;
  private final Optional<TargetState> state;

  PostgresSnapshot(
      TargetSession session,
      String pipeline,
      long group,
      Function<SQLException, FreshetException> failure)
      throws SQLException {
    Progress progress = new Progress(session, pipeline, group);
    this.session = session;
    this.ownership = new Ownership(session, pipeline);
    this.staging = progress.staging();
    this.failure = failure;
    this.state = start() ? progress.state() : Optional.empty();
  }

  /**
   * A dropped table is gone for older snapshots too, so the staging tables are held from the start.
   * It starts again only after a writer has committed in the moment between snapshot and lock.
   *
   * @return false if the target has never been written to
   */
  private boolean start() throws SQLException {
    while (true) {
      session.execute(
          """
          SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;
          SET LOCAL lock_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0
          """);
      if (!new Bookkeeping(session).exists()) {
        return false;
      }
      if (staging.pin()) {
        return true;
      }
      session.rollback();
    }
  }

  @Override
  public Optional<TargetState> state() {
    return state;
  }

  @Override
  public void read(Generation generation, Consumer<WeightedRow> rows) {
    RowLayout layout = new RowLayout(generation.table());
    BinaryCopy.Receiver receiver =
        (weight, cells) -> rows.accept(new WeightedRow(layout.row(cells), weight));
    try {
      session.contained(
          () -> {
            readTable(layout, receiver);
            if (state.isPresent() && state.get().staged().contains(generation.id())) {
              staging.read(generation.id(), receiver);
            }
            return true;
          });
    } catch (Refusal refusal) {
      throw refusal.of(generation);
    } catch (SQLException e) {
      throw failure.apply(e);
    }
  }

  private void readTable(RowLayout layout, BinaryCopy.Receiver receiver) throws SQLException {
    ViewTable view = layout.view();
    TableName table = ownership.place(view.name());
    String quoted = quoteIdentifier(table);
    session.execute("LOCK ONLY " + quoted + " IN ACCESS SHARE MODE");
    if (!session.seesStorageOf(quoted)) {
      throw new RetriableException(
          ErrorCode.TARGET_FAILED,
          "the target's table " + table + " was truncated or rewritten while it was to be read",
          "Try again.",
          null);
    }
    ownership.guard(table, view).check(session);
    StringBuilder query = new StringBuilder("SELECT 1::bigint");
    for (int cell : layout.viewCells()) {
      // Unlike a cast, format() prints as the type does. Unlike IS NULL, num_nulls() sees no
      // fields.
      query.append(
          ", CASE num_nulls(%1$s) WHEN 0 THEN convert_to(format('%%s', %1$s), 'UTF8') END"
              .formatted(layout.column(cell)));
    }
    BinaryCopy.read(session, query + " FROM ONLY " + quoted, receiver);
  }

  @Override
  public void close() {
    session.rollback();
  }
}
