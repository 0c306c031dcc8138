package io.freshet.jdbc.table;

import static java.util.Objects.requireNonNull;

import io.freshet.core.target.ViewTable;
import io.freshet.jdbc.books.Books;
import io.freshet.jdbc.books.Claim;
import io.freshet.jdbc.books.Claims;
import io.freshet.jdbc.engine.Digest;
import io.freshet.jdbc.engine.Place;
import io.freshet.jdbc.engine.Refusal;
import io.freshet.jdbc.engine.Schema;
import io.freshet.jdbc.engine.Shape;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates a table with its rows, in place of any that we had under its name. */
final class Builder {
  private static final Logger LOG = LoggerFactory.getLogger(Builder.class);

  private final Books books;
  private final Schema schema;
  private final Blueprint blueprint;
  private final Place place;
  private final Optional<Claim> earlier;

  Builder(Books books, Blueprint blueprint, Optional<Claim> earlier) {
    this.books = books;
    this.schema = books.session().schema();
    this.blueprint = blueprint;
    this.place = blueprint.place();
    this.earlier = earlier;
  }

  /** Returns how many rows it loaded. */
  long build(Deltas rows, boolean expired) throws SQLException {
    requireNoDeletes(rows);
    RowLayout natural = new RowLayout(blueprint, books.session().types());
    RowLayout layout = Scales.fitted(natural, rows);
    String mark = Digest.randomTag();
    List<String> indexes = new ArrayList<>();
    if (!layout.shape().primary() || layout.isHashed()) {
      indexes.add(lookupIndex(schema, layout.shape(), mark));
    }
    blueprint.indexes().forEach(index -> indexes.add(clause(schema, place, index)));
    if (earlier.isPresent()) {
      requireUnreferenced(schema, place, "created anew");
      indexes.addAll(handMade(earlier.get()));
    }
    AtomicLong loaded = new AtomicLong();
    schema.create(
        layout.shape(),
        mark,
        indexes,
        (bulk, table) -> loaded.set(new Writer(bulk, layout, table, false).apply(rows).inserted()));
    new Claims(books)
        .put(
            new Claim(
                books.pipeline(),
                place,
                blueprint.kind(),
                blueprint.view(),
                mark,
                schema.describe(place).orElseThrow().visible(),
                natural.design(),
                blueprint.indexes(),
                expired));
    return loaded.get();
  }

  /** The indexes that the user has added to the earlier table, but those on columns that go. */
  private List<String> handMade(Claim claim) throws SQLException {
    Set<String> ours =
        Stream.concat(claim.indexes().stream(), blueprint.indexes().stream())
            .map(index -> Place.fold(requireNonNull(index.name())))
            .collect(Collectors.toSet());
    Set<String> staying =
        blueprint.columns().stream()
            .map(column -> Place.fold(column.name()))
            .collect(Collectors.toSet());
    List<Pattern> gone =
        schema.describe(place).orElseThrow().columns().stream()
            .filter(column -> !staying.contains(Place.fold(column.name())))
            .map(
                column ->
                    Pattern.compile(
                        "(?isU)\\(.*(?<!\\w)" + Pattern.quote(column.name()) + "(?!\\w)"))
            .toList();
    List<String> clauses = new ArrayList<>();
    for (Schema.Index index : schema.indexes(place)) {
      String clause = index.clause();
      if (clause == null
          || ours.contains(Place.fold(index.name()))
          || index.name().startsWith(Place.RESERVED)) {
        continue;
      }
      if (gone.stream().anyMatch(column -> column.matcher(clause).find())) {
        LOG.warn("The index {} goes with a column of the table {}.", index.name(), place);
      } else {
        clauses.add(clause);
      }
    }
    return clauses;
  }

  static String lookupIndex(Schema schema, Shape shape, String tag) {
    return schema.clause(
        shape.place(),
        Place.RESERVED + "_" + tag,
        false,
        "(" + Shape.names(shape.select(shape.lookup())) + ")");
  }

  static String clause(Schema schema, Place table, ViewTable.Index index) {
    return schema.clause(table, requireNonNull(index.name()), index.unique(), index.definition());
  }

  static void requireNoDeletes(Deltas rows) throws SQLException {
    if (rows.mayDelete()) {
      rows.forEach(
          batch -> {
            if (batch.stream().anyMatch(row -> row.weight() < 0)) {
              throw new Refusal(
                  "cannot take its rows: a row is deleted more often than it is inserted",
                  "Rebuild the view.");
            }
          });
    }
  }

  /** A foreign key would lose its table, or pass the deletion of each row on to the user's. */
  static void requireUnreferenced(Schema schema, Place table, String fate) throws SQLException {
    List<String> dependents = schema.dependents(table);
    if (!dependents.isEmpty()) {
      throw new Refusal(
          "must be %s, but a foreign key of %s refers to it"
              .formatted(fate, String.join(" and ", dependents)),
          "Drop that foreign key, and create it again once the view is live.");
    }
  }
}
