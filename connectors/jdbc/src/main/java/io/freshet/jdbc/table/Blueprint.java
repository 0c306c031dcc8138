package io.freshet.jdbc.table;

import io.freshet.core.catalog.Column;
import io.freshet.core.target.ViewTable;
import io.freshet.core.value.Type;
import io.freshet.jdbc.books.Claim;
import io.freshet.jdbc.engine.Database;
import io.freshet.jdbc.engine.Digest;
import io.freshet.jdbc.engine.Place;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One of the tables that a view needs: its own, or that of its deltas. */
record Blueprint(
    ViewTable view,
    Claim.Kind kind,
    Place place,
    List<Column> columns,
    List<Integer> key,
    List<ViewTable.Index> indexes) {
  /** What follows a row in a table of deltas. Entries are found by the last. */
  private static final List<Column> STAMP =
      List.of(
          new Column("_freshet_multiplicity", Type.BIGINT, false),
          new Column("_freshet_epoch", Type.BIGINT, false),
          new Column("_freshet_committed_at", Type.TIMESTAMPTZ, false));

  private static final Pattern BTREE = Pattern.compile("(?i)^using\\s+btree\\s*");
  private static final int STEM = 40;

  /** The view's own table, and then that of its deltas if it keeps them. */
  static List<Blueprint> allOf(ViewTable view, Database database) {
    Blueprint rows = ofRows(view, database);
    return view.keepDeltasMillis() > 0 ? List.of(rows, ofDeltas(view, database)) : List.of(rows);
  }

  static Blueprint ofRows(ViewTable view, Database database) {
    Place place = database.place(view.name());
    return new Blueprint(
        view,
        view.prebuilt() ? Claim.Kind.PREBUILT : Claim.Kind.CREATED,
        place,
        view.columns(),
        view.key(),
        view.indexes().stream().map(index -> named(index, place)).distinct().toList());
  }

  static Blueprint ofDeltas(ViewTable view, Database database) {
    Place beside = database.place(view.name());
    return new Blueprint(
        view,
        Claim.Kind.DELTAS,
        new Place(beside.schema(), "delta_" + beside.name()),
        Stream.concat(view.columns().stream(), STAMP.stream()).toList(),
        List.of(),
        List.of());
  }

  /** PostgreSQL prints each plain index with the method that is every target's default. */
  private static ViewTable.Index named(ViewTable.Index index, Place table) {
    String name = index.name();
    if (name == null) {
      String stem =
          table
              .name()
              .codePoints()
              .limit(STEM)
              .mapToObj(Character::toString)
              .collect(Collectors.joining());
      name = stem + "_" + Digest.tag(table.name() + index.unique() + index.definition()) + "_idx";
    }
    return new ViewTable.Index(
        name, index.unique(), BTREE.matcher(index.definition()).replaceFirst(""));
  }
}
