package io.freshet.jdbc.books;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.row.Row;
import io.freshet.jdbc.RowReader;
import io.freshet.jdbc.engine.Database;
import io.freshet.jdbc.engine.Session;
import io.freshet.jdbc.engine.Shape;
import io.freshet.jdbc.engine.Sql;
import io.freshet.jdbc.storage.Storage;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Freshet's own tables, which pipelines share, as one pipeline sees them on one session. */
public final class Books {
  /** In characters, for the name of a pipeline, a schema or a view. */
  public static final int LONGEST_NAME = 200;

  private static final long FORMAT = 1;

  private final Database database;
  private final Session session;
  private final String pipeline;
  private final Map<Ledger, Shape> shapes = new EnumMap<>(Ledger.class);
  private boolean found;

  public Books(Database database, Session session, String pipeline) {
    this.database = database;
    this.session = session;
    this.pipeline = pipeline;
  }

  public Database database() {
    return database;
  }

  public Session session() {
    return session;
  }

  public String pipeline() {
    return pipeline;
  }

  /** Whether the tables are there. It throws if they are in a format that we do not know. */
  public boolean exist() {
    found = found || hasFormat();
    return found;
  }

  private boolean hasFormat() {
    if (call(() -> session.schema().describe(Ledger.FORMAT.place(database))).isEmpty()) {
      return false;
    }
    List<Long> versions = query(Ledger.FORMAT, "SELECT version FROM #", row -> row.getLong(1));
    if (!versions.isEmpty() && !versions.equals(List.of(FORMAT))) {
      throw new FreshetException(
          ErrorCode.FORMAT_UNKNOWN,
          "Freshet's tables in the target %s are in format %d, but this release reads format %d"
              .formatted(database.label(), Collections.max(versions), FORMAT),
          "Run the release of Freshet that wrote them, or a later one.");
    }
    return !versions.isEmpty();
  }

  /** Creates the tables unless they are there, and commits that. */
  public void create() throws SQLException {
    if (!exist()) {
      session
          .schema()
          .createOwn(
              Arrays.stream(Ledger.values()).map(this::shape).toList(),
              () -> {
                if (!hasFormat()) {
                  insert(Ledger.FORMAT, List.of(Row.of(FORMAT)));
                }
                session.commit();
              });
      session.begin(true);
    }
  }

  Shape shape(Ledger ledger) {
    return shapes.computeIfAbsent(ledger, unused -> ledger.shape(database, session.types()));
  }

  /** In the text of this and of the other statements, {@code #} stands for the table. */
  <T> List<T> query(
      Ledger ledger, String text, RowReader<T> reader, @Nullable Object... parameters) {
    return call(() -> session.sql().query(on(ledger, text), reader, parameters));
  }

  long update(Ledger ledger, String text, @Nullable Object... parameters) {
    return call(() -> session.sql().update(on(ledger, text), parameters));
  }

  /** For a statement that may write any number of rows. */
  void updateAll(Ledger ledger, String text, Object... parameters) {
    call(() -> session.sql().patiently(() -> update(ledger, text, parameters)));
  }

  int[] batch(Ledger ledger, String text, List<Row> parameters) {
    return call(() -> session.sql().batch(on(ledger, text), parameters));
  }

  /** Takes rows of values. */
  void insert(Ledger ledger, List<Row> rows) {
    Shape shape = shape(ledger);
    List<Row> cells = new ArrayList<>();
    for (Row row : rows) {
      @Nullable Object[] stored = new Object[row.size()];
      for (int i = 0; i < stored.length; i++) {
        Object value = row.get(i);
        stored[i] = value == null ? null : shape.fields().get(i).storage().toCell().apply(value);
      }
      cells.add(Row.of(stored));
    }
    call(
        () -> {
          session.rows().insert(shape, cells);
          return true;
        });
  }

  /** The value of a column that was selected by {@link Storage#read}. */
  @Nullable Object value(ResultSet row, int column, Storage storage) throws SQLException {
    Object cell = session.rows().cell(row, column, storage);
    return cell == null ? null : storage.toValue().apply(cell);
  }

  private String on(Ledger ledger, String text) {
    return text.replace("#", session.schema().name(ledger.place(database)));
  }

  private <T> T call(Sql.Call<T> call) {
    try {
      return call.run();
    } catch (SQLException e) {
      throw database.explain(e);
    }
  }
}
