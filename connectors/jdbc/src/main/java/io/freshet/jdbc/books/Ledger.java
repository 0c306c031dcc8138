package io.freshet.jdbc.books;

import io.freshet.core.catalog.Column;
import io.freshet.core.value.Type;
import io.freshet.jdbc.engine.Database;
import io.freshet.jdbc.engine.Place;
import io.freshet.jdbc.engine.Shape;
import io.freshet.jdbc.storage.Storage;
import io.freshet.jdbc.storage.Types;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** One of Freshet's own tables. Its first columns are its key. */
enum Ledger {
  CHECKPOINT(
      2,
      "pipeline:name group_id:number pipeline_id:name log_offset:number epoch:number source_position:number"),
  GENERATIONS(
      3, "pipeline:name group_id:number id:number definition:text reason:text published:number"),
  STAGING(
      5, "pipeline:name group_id:number generation:number apart:number piece:number content:bytes"),
  VIEWS(
      3,
      "pipeline:name schema_name:name name:name state:name group_name:text method:name timing:text generation:number epoch:number committed_at:time refreshed_at:time error:text pipeline_id:name group_id:number"),
  REFRESH_HISTORY(
      4,
      "pipeline:name schema_name:name name:name id:number group_name:text method:name reason:text started_at:time finished_at:time rows_inserted:number rows_deleted:number compute_ms:number stage_ms:number apply_ms:number error:text"),
  TABLES(2, "schema_name:name name:name pipeline:name claim:text"),
  /** It gets its row last, which says that the others are there. */
  FORMAT(1, "version:number");

  private final int keyLength;
  private final String columns;

  Ledger(int keyLength, String columns) {
    this.keyLength = keyLength;
    this.columns = columns;
  }

  Place place(Database database) {
    return database.own(name().toLowerCase(Locale.ROOT));
  }

  Shape shape(Database database, Types types) {
    List<Column> typed = Arrays.stream(columns.split(" ")).map(Ledger::column).toList();
    List<Integer> key = IntStream.range(0, keyLength).boxed().toList();
    List<Storage> storages = types.of(typed, key);
    List<Shape.Field> fields =
        IntStream.range(0, typed.size())
            .mapToObj(i -> new Shape.Field(typed.get(i).name(), storages.get(i)))
            .toList();
    return new Shape(place(database), fields, key, types.seeksCompositeKeys(), key);
  }

  private static Column column(String entry) {
    int colon = entry.indexOf(':');
    Type type =
        switch (entry.substring(colon + 1)) {
          case "name" -> Type.VARCHAR.withModifiers(List.of(Books.LONGEST_NAME));
          case "number" -> Type.BIGINT;
          case "time" -> Type.TIMESTAMPTZ;
          case "bytes" -> Type.BYTES;
          default -> Type.TEXT;
        };
    return new Column(entry.substring(0, colon), type, true);
  }
}
