package io.freshet.jdbc.table;

import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.Column;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.target.ViewTable;
import io.freshet.jdbc.books.Books;
import io.freshet.jdbc.books.Claim;
import io.freshet.jdbc.books.Claims;
import io.freshet.jdbc.engine.Description;
import io.freshet.jdbc.engine.Digest;
import io.freshet.jdbc.engine.Place;
import io.freshet.jdbc.engine.Schema;
import io.freshet.jdbc.engine.Shape;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A table that the user has made to hold a view. */
final class Prebuilt {
  private final Books books;
  private final Schema schema;
  private final Blueprint blueprint;
  private final Place place;
  private final RowLayout natural;

  Prebuilt(Books books, Blueprint blueprint) {
    this.books = books;
    this.schema = books.session().schema();
    this.blueprint = blueprint;
    this.place = blueprint.place();
    this.natural = new RowLayout(blueprint, books.session().types());
  }

  /**
   * Throws {@link ErrorCode#PREBUILT_MISFIT} unless the table is there and has the view's columns.
   */
  Description requireFit() throws SQLException {
    Description table = schema.describe(place).orElse(null);
    List<String> faults =
        table == null
            ? List.of("it does not exist")
            : table.isTable()
                ? differences(table)
                : List.of("that is the name of a target's " + table.kind());
    if (table != null && faults.isEmpty()) {
      return table;
    }
    throw new FreshetException(
        ErrorCode.PREBUILT_MISFIT,
        "the prebuilt table %s does not fit view %s: %s"
            .formatted(place, blueprint.view().name(), String.join("; ", faults)),
        "Leave out ON PREBUILT TABLE and let Freshet create the table, or make it like this:\nCREATE TABLE %s (%s);"
            .formatted(
                schema.name(place),
                Shape.list(
                    natural.shape().fields().subList(0, blueprint.columns().size()),
                    ", ",
                    Shape.Field::definition)));
  }

  private List<String> differences(Description table) {
    List<String> present = table.visible().stream().map(Description.Declared::name).toList();
    List<String> wanted = blueprint.columns().stream().map(Column::name).toList();
    if (!present.equals(wanted)) {
      return List.of(
          "its columns are (%s), but the view's are (%s)"
              .formatted(String.join(", ", present), String.join(", ", wanted)));
    }
    List<String> faults = new ArrayList<>(table.obstacles());
    for (int i = 0; i < wanted.size(); i++) {
      String declared = table.visible().get(i).type();
      if (natural.adopt(i, declared).isEmpty()) {
        faults.add(
            "column %s is %s, but the view's is %s"
                .formatted(wanted.get(i), declared, natural.storages().get(i).type()));
      }
    }
    return faults;
  }

  /**
   * Adds the columns and indexes that the table lacks, and claims it. Each step can be repeated.
   */
  KeptTable adopt(Optional<Claim> earlier) throws SQLException {
    Description table = requireFit();
    Shape shape = natural.adapted(table.visible()).shape();
    List<ViewTable.Index> built = earlier.map(Claim::indexes).orElse(List.of());
    List<Schema.Index> present = new ArrayList<>(schema.indexes(place));
    for (ViewTable.Index index : built) {
      if (!blueprint.indexes().contains(index)
          && present.removeIf(other -> other.name().equals(index.name()))) {
        schema.dropIndex(place, requireNonNull(index.name()));
      }
    }
    for (Shape.Field field : shape.fields()) {
      if (!table.has(field.name())) {
        schema.addColumn(place, field);
      }
    }
    List<Shape.Field> lookup = shape.select(shape.lookup());
    if (present.stream().noneMatch(index -> index.isOn(lookup))) {
      schema.addIndex(place, Builder.lookupIndex(schema, shape, Digest.randomTag()));
    }
    // An index that came with the table stays the user's, though the views file names it.
    List<ViewTable.Index> ours = new ArrayList<>();
    for (ViewTable.Index index : blueprint.indexes()) {
      boolean missing =
          present.stream().noneMatch(other -> other.name().equalsIgnoreCase(index.name()));
      if (missing) {
        schema.addIndex(place, Builder.clause(schema, place, index));
      }
      if (missing || built.contains(index)) {
        ours.add(index);
      }
    }
    Claim claim =
        new Claim(
            books.pipeline(),
            place,
            Claim.Kind.PREBUILT,
            blueprint.view(),
            null,
            table.visible(),
            natural.design(),
            ours,
            false);
    new Claims(books).put(claim);
    return new KeptTable(books, blueprint, claim);
  }
}
