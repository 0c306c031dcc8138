package io.freshet.jdbc.table;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.target.ViewTable;
import io.freshet.core.target.Written;
import io.freshet.jdbc.books.Books;
import io.freshet.jdbc.books.Claim;
import io.freshet.jdbc.books.Claims;
import io.freshet.jdbc.books.Staging;
import io.freshet.jdbc.engine.Description;
import io.freshet.jdbc.engine.Refusal;
import io.freshet.jdbc.engine.Schema;
import io.freshet.jdbc.engine.Shape;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** What a transaction does to one view's table, and to its table of deltas. */
public final class ViewTables {
  private static final Set<ErrorCode> OF_THE_VIEW =
      Set.of(ErrorCode.TABLE_NOT_OURS, ErrorCode.PREBUILT_MISFIT, ErrorCode.BAD_VIEWS_FILE);

  /** What each delta of one write says besides its row. */
  public record Stamp(long epoch, Instant committedAt) {}

  private final Books books;
  private final ViewTable view;
  private final Blueprint blueprint;

  public ViewTables(Books books, ViewTable view) {
    this.books = books;
    this.view = view;
    this.blueprint = Blueprint.ofRows(view, books.database());
  }

  public Written apply(List<WeightedRow> deltas, Stamp stamp) throws SQLException {
    return apply(Deltas.of(deltas), stamp);
  }

  public Written applyStaged(Staging staged, Stamp stamp) throws SQLException {
    try (Sum deltas = new Sum(view.key())) {
      staged.read(false, deltas::add);
      return apply(deltas, stamp);
    }
  }

  private Written apply(Deltas deltas, Stamp stamp) throws SQLException {
    Written written = KeptTable.open(books, blueprint).apply(deltas);
    if (view.keepDeltasMillis() > 0) {
      new DeltaTable(books, view).add(deltas, stamp);
    }
    return written;
  }

  /** Makes the table hold just the sum of the staged deltas. */
  public Written publish(Staging staged, Stamp stamp, boolean truncate) throws SQLException {
    try {
      // A migration may have brought a column since the views were checked.
      new Preflight(books).requireNames(view);
      Optional<Claim> earlier = Ownership.requireAvailable(books, blueprint);
      // Where DDL runs beside the transaction, it must come before that has read the table.
      Optional<KeptTable> serving =
          view.prebuilt()
              ? Optional.of(new Prebuilt(books, blueprint).adopt(earlier))
              : serving(earlier);
      if (view.keepDeltasMillis() > 0) {
        new DeltaTable(books, view).publish(staged, earlier, stamp);
      }
      if (serving.isEmpty()) {
        return build(staged, earlier);
      }
      Optional<Written> written = truncate ? Optional.empty() : converge(serving.get(), staged);
      return written.isPresent() ? written.get() : reload(staged);
    } catch (FreshetException e) {
      if (!OF_THE_VIEW.contains(e.code())) {
        throw e;
      }
      throw new Refusal("cannot be written: " + e.getMessage(), e.fix());
    }
  }

  /** The table, claimed for this view, if it can take the view's rows as it is. */
  private Optional<KeptTable> serving(Optional<Claim> earlier) throws SQLException {
    if (earlier.isEmpty()
        || !earlier
            .get()
            .design()
            .equals(new RowLayout(blueprint, books.session().types()).design())) {
      return Optional.empty();
    }
    Claim old = earlier.get();
    Claim claim =
        new Claim(
            old.pipeline(),
            old.place(),
            old.kind(),
            view,
            old.mark(),
            old.columns(),
            old.design(),
            old.indexes(),
            false);
    KeptTable table = new KeptTable(books, blueprint, claim);
    Schema schema = books.session().schema();
    List<Schema.Index> indexes = schema.indexes(claim.place());
    Set<String> names = indexes.stream().map(Schema.Index::name).collect(Collectors.toSet());
    Shape shape = table.layout().shape();
    List<Shape.Field> lookup = shape.select(shape.lookup());
    if (!table.isIntact(schema.describe(claim.place()).orElseThrow())
        || !claim.indexes().stream().allMatch(index -> names.contains(index.name()))
        || indexes.stream().noneMatch(index -> index.isOn(lookup))) {
      return Optional.empty();
    }
    if (!claim.equals(old)) {
      new Claims(books).put(claim);
    }
    return Optional.of(table);
  }

  private Written build(Staging staged, Optional<Claim> earlier) throws SQLException {
    try (Sum rows = new Sum(view.key())) {
      staged.read(false, rows::add);
      long deleted = earlier.isEmpty() ? 0 : books.session().schema().count(blueprint.place());
      return new Written(new Builder(books, blueprint, earlier).build(rows, false), deleted);
    }
  }

  /** Writes the difference. Empty if the table has rows that cannot be told apart or found. */
  private Optional<Written> converge(KeptTable table, Staging staged) throws SQLException {
    try (Sum difference = new Sum(view.key())) {
      long wanted = add(staged, difference);
      table.scanFindable(row -> difference.add(row, -1));
      Written written = table.apply(difference);
      return count() == wanted ? Optional.of(written) : Optional.empty();
    } catch (Refusal refusal) {
      if (refusal.isTampering()) {
        return Optional.empty();
      }
      throw refusal;
    }
  }

  private Written reload(Staging staged) throws SQLException {
    try (Sum rows = new Sum(view.key())) {
      long wanted = add(staged, rows);
      Builder.requireNoDeletes(rows);
      Builder.requireUnreferenced(
          books.session().schema(), blueprint.place(), "emptied and filled again");
      KeptTable table = KeptTable.open(books, blueprint);
      long deleted = table.empty();
      table.apply(rows);
      if (count() != wanted) {
        throw new Refusal(
            "cannot take its rows: a trigger holds some back",
            "Drop the trigger, and rebuild the view.");
      }
      return new Written(wanted, deleted);
    }
  }

  /** Returns the total weight. */
  private static long add(Staging staged, Sum sum) {
    AtomicLong weight = new AtomicLong();
    staged.read(
        false,
        delta -> {
          sum.add(delta);
          weight.addAndGet(delta.weight());
        });
    return weight.get();
  }

  private long count() throws SQLException {
    return books.session().schema().count(blueprint.place());
  }

  /** Streams the table's rows, in a transaction that sees one moment. */
  public void read(Consumer<Row> rows) throws SQLException {
    requireUnswitched();
    KeptTable.open(books, blueprint).scan(rows);
    requireUnswitched();
  }

  /** Not every target's catalog stays as it was for a transaction that began earlier. */
  private void requireUnswitched() throws SQLException {
    Optional<String> claimed = new Claims(books).to(blueprint.place()).map(Claim::mark);
    Optional<String> found =
        books.session().schema().describe(blueprint.place()).map(Description::mark);
    if (claimed.isPresent() && found.isPresent() && !claimed.equals(found)) {
      throw new RetriableException(
          ErrorCode.TARGET_FAILED,
          "the target's table " + blueprint.place() + " was replaced while it was to be read",
          "Try again.",
          null);
    }
  }

  /** Deletes some of the deltas that are due. Returns whether more may be. */
  public boolean expireDeltas() throws SQLException {
    return new DeltaTable(books, view).expire();
  }
}
