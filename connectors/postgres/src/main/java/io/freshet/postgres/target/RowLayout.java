package io.freshet.postgres.target;

import static io.freshet.postgres.Connections.quoteIdentifier;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.catalog.Column;
import io.freshet.core.row.Row;
import io.freshet.core.row.RowCodec;
import io.freshet.core.target.ViewTable;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Dialect;
import io.freshet.core.value.Type;
import io.freshet.jdbc.engine.Digest;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How a view's rows are stored and found again. It follows from the view alone.
 *
 * <p>A <em>cell</em> is a value of a stored row, as text: the view's columns, then perhaps the
 * hash. In staging and in a statement's parameters, cell {@code i} is called {@code ci}.
 */
final class RowLayout {
  static final String HASH_COLUMN = "_freshet_hash";

  /** A longer name of MySQL's is cut as the server cuts it in a query, which so finds it. */
  static final int LONGEST_NAME_BYTES = 63;

  private static final int MOST_INDEX_COLUMNS = 32;

  /** A btree entry ends at 2,704 bytes; the rest is for headers and padding. */
  private static final long MOST_KEY_BYTES = 2_000;

  private final ViewTable view;
  private final List<Cells> types;
  private final List<String> names;
  private final boolean hashed;
  private final Digest digest = new Digest();

  RowLayout(ViewTable view) {
    this.view = view;
    this.types = view.columns().stream().map(column -> new Cells(column.type())).toList();
    this.names =
        view.columns().stream().map(column -> clip(column.name(), LONGEST_NAME_BYTES)).toList();
    this.hashed = !hasSafeKey();
  }

  ViewTable view() {
    return view;
  }

  /** Whether rows are found by a hash: of the key if there is one, else of the whole row. */
  boolean hashed() {
    return hashed;
  }

  /** Whether no two rows agree in the cells of {@link #lookup}. */
  boolean keyed() {
    return !view.key().isEmpty();
  }

  int width() {
    return view.columns().size() + (hashed ? 1 : 0);
  }

  List<Integer> cells() {
    return IntStream.range(0, width()).boxed().toList();
  }

  /** The cells but the hash. */
  List<Integer> viewCells() {
    return cells().subList(0, view.columns().size());
  }

  /** The cells whose values the hash, or else the lookup, tells apart. */
  List<Integer> identity() {
    return keyed() ? view.key() : viewCells();
  }

  /** The cells by which a row is found. */
  List<Integer> lookup() {
    return hashed ? List.of(view.columns().size()) : view.key();
  }

  /** Whether a row can change and keep its key. */
  boolean updatable() {
    return keyed() && view.key().size() < view.columns().size();
  }

  /** Equal for two layouts of like columns just if they find rows alike. */
  String lookupDescription() {
    return (hashed ? "hash of " : "") + (keyed() ? view.key() : "row");
  }

  String columnName(int cell) {
    return cell < view.columns().size() ? names.get(cell) : HASH_COLUMN;
  }

  /** The type of one of the view's columns, in PostgreSQL's terms. */
  Type type(int cell) {
    return types.get(cell).stored();
  }

  /** Whether a column may be unable to hold a value, whatever the database's encoding. */
  boolean mayMisfit() {
    return view.columns().stream()
        .anyMatch(column -> column.type().dialect() != Dialect.POSTGRESQL);
  }

  static String clip(String name, int bytes) {
    String clipped = name;
    while (clipped.getBytes(UTF_8).length > bytes) {
      clipped = clipped.substring(0, clipped.offsetByCodePoints(clipped.length(), -1));
    }
    return clipped;
  }

  /** A cell's column in the view's table, quoted. */
  String column(int cell) {
    return quoteIdentifier(columnName(cell));
  }

  @Nullable String cell(Row row, int cell) {
    if (cell == view.columns().size()) {
      return HexFormat.of()
          .formatHex(digest.of(RowCodec.encode(keyed() ? row.select(view.key()) : row)));
    }
    Object value = row.get(cell);
    return value == null ? null : types.get(cell).format(value);
  }

  /** The row that some cells stand for, in the view's own types. */
  Row row(@Nullable String[] cells) {
    @Nullable Object[] values = new Object[types.size()];
    for (int i = 0; i < values.length; i++) {
      String cell = cells[i];
      values[i] = cell == null ? null : types.get(i).parse(cell);
    }
    return Row.of(values);
  }

  static String list(List<Integer> cells, IntFunction<String> text) {
    return cells.stream().map(text::apply).collect(Collectors.joining(", "));
  }

  /** As {@link #list}, to follow an earlier item: each text comes after a comma. */
  static String following(List<Integer> cells, IntFunction<String> text) {
    return cells.stream().map(cell -> ", " + text.apply(cell)).collect(Collectors.joining());
  }

  private boolean hasSafeKey() {
    List<Column> key = view.key().stream().map(view.columns()::get).toList();
    return !key.isEmpty()
        && key.size() <= MOST_INDEX_COLUMNS
        && key.stream().noneMatch(Column::nullable)
        && view.key().stream().mapToLong(cell -> keyBytes(type(cell))).sum() <= MOST_KEY_BYTES;
  }

  /** The most bytes of a value; too many for a key if equal values can be spelled differently. */
  private static long keyBytes(Type type) {
    long unsafe = MOST_KEY_BYTES + 1;
    Collation collation = type.collation();
    if (collation != null && !collation.deterministic()) {
      return unsafe;
    }
    return switch (type.kind()) {
      case BOOLEAN, SMALLINT, INTEGER, BIGINT, DATE, TIME, TIMESTAMP, TIMESTAMPTZ, UUID -> 16;
      case ENUM -> 64;
      case NUMERIC -> type.modifiers().isEmpty() ? unsafe : 16L + type.modifiers().get(0);
      case VARCHAR, CHAR -> type.modifiers().isEmpty() ? unsafe : 4L * type.modifiers().get(0);
      default -> unsafe;
    };
  }
}
