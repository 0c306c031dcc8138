package io.freshet.jdbc.table;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Generation;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewState;
import io.freshet.jdbc.books.Books;
import io.freshet.jdbc.books.Claim;
import io.freshet.jdbc.books.Claims;
import io.freshet.jdbc.books.Progress;
import io.freshet.jdbc.books.Records;
import io.freshet.jdbc.engine.Place;
import io.freshet.jdbc.engine.Schema;
import io.freshet.jdbc.engine.Session;
import io.freshet.jdbc.engine.Shape;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes views out of the target. It touches only the tables that this pipeline has a claim to. */
public final class Removal {
  private static final Logger LOG = LoggerFactory.getLogger(Removal.class);

  private record Tracked(Progress group, Generation generation) {}

  private final Books books;
  private final Session session;
  private final List<ViewName> views;
  private final List<Tracked> generations = new ArrayList<>();
  private final List<Claim> claims;
  private final List<Place> going = new ArrayList<>();
  private final List<Place> staying = new ArrayList<>();

  /** Finds what is to go, and changes nothing. */
  public Removal(Books books, List<ViewName> views, boolean preserveTables) throws SQLException {
    this.books = books;
    this.session = books.session();
    this.views = views;
    for (Checkpoint checkpoint : Progress.checkpoints(books)) {
      Progress group = new Progress(books, checkpoint.group());
      group.generations().stream()
          .filter(generation -> views.contains(generation.table().name()))
          .forEach(generation -> generations.add(new Tracked(group, generation)));
    }
    // A table may have passed to a view that stays, as from v to public.v.
    Set<Place> passed =
        new Records(books)
            .all().stream()
                .filter(
                    record ->
                        record.state() != ViewState.ORPHANED && !views.contains(record.view()))
                .map(record -> books.database().place(record.view()))
                .collect(Collectors.toSet());
    this.claims =
        new Claims(books)
            .ours().stream()
                .filter(
                    claim ->
                        views.contains(claim.view().name())
                            && !passed.contains(books.database().place(claim.view().name())))
                .toList();
    for (Claim claim : claims) {
      // The clause protects a table even before the generation that has it is published.
      boolean prebuilt =
          claim.kind() == Claim.Kind.PREBUILT
              || (claim.kind() == Claim.Kind.CREATED
                  && generations.stream()
                      .map(tracked -> tracked.generation().table())
                      .anyMatch(
                          view -> view.prebuilt() && view.name().equals(claim.view().name())));
      if (session.schema().describe(claim.place()).filter(claim::covers).isPresent()) {
        (preserveTables || prebuilt ? staying : going).add(claim.place());
      }
    }
  }

  public void check() throws SQLException {
    for (Place table : going) {
      List<String> dependents = session.schema().dependents(table);
      if (!dependents.isEmpty()) {
        throw new FreshetException(
            ErrorCode.TABLE_IN_USE,
            "the target's table %s is needed by a foreign key of %s"
                .formatted(table, String.join(" and ", dependents)),
            "Drop that first, or keep the table with --preserve-table.");
      }
    }
  }

  /** Commits. */
  public void perform() throws SQLException {
    check();
    for (Place table : going) {
      try {
        session.schema().drop(table);
      } catch (SQLException e) {
        if (!books.database().blamesTable(e)) {
          throw e;
        }
        throw new FreshetException(
            ErrorCode.TABLE_IN_USE,
            "the target's table %s cannot be dropped: %s".formatted(table, e.getMessage()),
            "End what uses the table, and drop the view again.",
            e);
      }
    }
    claims.forEach(claim -> new Claims(books).release(claim.place()));
    views.forEach(new Records(books)::remove);
    generations.forEach(tracked -> tracked.group().forget(tracked.generation().id()));
    session.commit();
    for (Place table : staying) {
      try {
        handOver(table);
      } catch (SQLException e) {
        LOG.warn(
            "The table {} keeps Freshet's columns, which are of no further use: {}",
            table,
            e.getMessage());
        session.rollback();
      }
    }
  }

  /** Some targets drop a column only once the drop of its index has been committed. */
  private void handOver(Place table) throws SQLException {
    Schema schema = session.schema();
    session.begin(true);
    for (Schema.Index index : schema.indexes(table)) {
      if (index.name().startsWith(Place.RESERVED) && index.columns().contains(Shape.HASH)) {
        schema.dropIndex(table, index.name());
      }
    }
    session.commit();
    session.begin(true);
    for (String column : List.of(Shape.SPELLING, Shape.HASH)) {
      if (schema.describe(table).filter(found -> found.has(column)).isPresent()) {
        schema.dropColumn(table, column);
      }
    }
    session.commit();
  }
}
