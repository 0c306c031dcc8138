package io.freshet.jdbc.table;

import io.freshet.core.catalog.Column;
import io.freshet.core.json.Json;
import io.freshet.core.row.Row;
import io.freshet.core.row.RowCodec;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Bytes;
import io.freshet.core.value.Type;
import io.freshet.jdbc.books.Claim;
import io.freshet.jdbc.engine.Description;
import io.freshet.jdbc.engine.Digest;
import io.freshet.jdbc.engine.Refusal;
import io.freshet.jdbc.engine.Shape;
import io.freshet.jdbc.storage.Storage;
import io.freshet.jdbc.storage.Types;
import io.freshet.jdbc.storage.UnfitValue;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How the rows of one table become cells, and are found again. */
final class RowLayout {
  private static final int LONGEST_SHOWN = 60;

  private final Blueprint blueprint;
  private final Types types;
  private final List<Storage> storages;
  private final List<Integer> replacingNull;
  private final List<Column> columns;
  private final Shape shape;
  private final boolean hashed;
  private final boolean noted;
  private final Digest digest = new Digest();

  /** The one that a new table gets. */
  RowLayout(Blueprint blueprint, Types types) {
    this(blueprint, types, types.of(blueprint.columns(), blueprint.key()), List.of());
  }

  private RowLayout(
      Blueprint blueprint, Types types, List<Storage> storages, List<Integer> replacingNull) {
    this.replacingNull = replacingNull;
    this.blueprint = blueprint;
    this.types = types;
    this.storages = storages;
    this.columns = blueprint.columns();
    List<Integer> key = blueprint.key();
    boolean primary =
        !key.isEmpty()
            && key.stream().map(columns::get).allMatch(this::mayBeKey)
            && types.holdsKey(key.stream().map(storages::get).toList());
    boolean deltas = blueprint.kind() == Claim.Kind.DELTAS;
    this.hashed = !deltas && !(primary && (key.size() == 1 || types.seeksCompositeKeys()));
    this.noted = storages.stream().anyMatch(storage -> storage.spelling() != null);
    List<Shape.Field> fields = new ArrayList<>();
    for (Column column : columns) {
      fields.add(new Shape.Field(column.name(), storages.get(fields.size())));
    }
    if (hashed) {
      fields.add(new Shape.Field(Shape.HASH, types.hash()));
    }
    if (noted) {
      fields.add(new Shape.Field(Shape.SPELLING, types.of(Type.TEXT)));
    }
    List<Integer> lookup =
        hashed ? List.of(columns.size()) : deltas ? List.of(columns.size() - 1) : key;
    this.shape = new Shape(blueprint.place(), List.copyOf(fields), key, primary, lookup);
  }

  private boolean mayBeKey(Column column) {
    return !column.nullable()
        && switch (column.type().kind()) {
          case REAL, DOUBLE, JSON, JSONB, ARRAY, INTERVAL -> false;
          // A user's table may have a collation that takes two of the view's keys for one.
          case TEXT, VARCHAR, CHAR, ENUM, OPAQUE, UNKNOWN ->
              blueprint.kind() != Claim.Kind.PREBUILT;
          default -> true;
        };
  }

  RowLayout with(List<Storage> others) {
    return new RowLayout(blueprint, types, others, replacingNull);
  }

  /**
   * The layout for a table whose columns are known to serve, though they may not be the natural
   * ones.
   */
  RowLayout adapted(List<Description.Declared> declared) {
    return new RowLayout(
        blueprint,
        types,
        IntStream.range(0, columns.size())
            .mapToObj(
                i ->
                    blueprint.kind() == Claim.Kind.PREBUILT || storages.get(i).sizing() != null
                        ? adopt(i, declared.get(i).type()).orElse(storages.get(i))
                        : storages.get(i))
            .toList(),
        IntStream.range(0, columns.size())
            .filter(i -> declared.get(i).replacesNull())
            .boxed()
            .toList());
  }

  /** How a column that is declared so would hold one of ours, if it can. */
  Optional<Storage> adopt(int column, String declared) {
    Storage natural = storages.get(column);
    boolean labelled = declared.contains("'");
    return (labelled ? natural.type().equals(declared) : natural.type().equalsIgnoreCase(declared))
        ? Optional.of(natural)
        : types.adopt(columns.get(column).type(), natural, declared);
  }

  Blueprint blueprint() {
    return blueprint;
  }

  List<Storage> storages() {
    return storages;
  }

  Shape shape() {
    return shape;
  }

  boolean isHashed() {
    return hashed;
  }

  /** As {@link Claim#design}. */
  String design() {
    return Digest.tag(
        shape.place() + " " + shape.definitions() + shape.key() + Json.write(blueprint.indexes()));
  }

  /** It refuses a value that its column would change. */
  Row cells(Row row) {
    @Nullable Object[] cells = new Object[shape.fields().size()];
    for (int i = 0; i < columns.size(); i++) {
      cells[i] = cell(row, i);
    }
    if (hashed) {
      cells[columns.size()] = hash(row);
    }
    if (noted) {
      cells[cells.length - 1] = notes(row);
    }
    return Row.of(cells);
  }

  /** The cells by which a row is found. */
  Row lookup(Row row) {
    return hashed
        ? Row.of(hash(row))
        : Row.of(shape.key().stream().map(i -> cell(row, i)).toArray());
  }

  private @Nullable Object cell(Row row, int column) {
    Object value = row.get(column);
    if (value == null && replacingNull.contains(column)) {
      throw unfit(row, column, "the target would put a value of its own there");
    }
    Storage storage = storages.get(column);
    try {
      return value == null ? null : storage.toCell().apply(value);
    } catch (UnfitValue unfit) {
      throw unfit(row, column, unfit.getMessage());
    }
  }

  Refusal unfit(Row row, int column, @Nullable String reason) {
    List<Integer> naming =
        shape.key().isEmpty()
            ? IntStream.range(0, Math.min(columns.size(), 8)).boxed().toList()
            : shape.key();
    return new Refusal(
        "cannot hold the value %s in the column %s (%s) of the row (%s): %s"
            .formatted(
                shown(row, column),
                columns.get(column).name(),
                storages.get(column).type(),
                naming.stream()
                    .map(i -> columns.get(i).name() + " = " + shown(row, i))
                    .collect(Collectors.joining(", ")),
                reason),
        "Mend that value at the source, or have the view round it, cast it to text or leave it out.");
  }

  private String shown(Row row, int column) {
    Object value = row.get(column);
    String text = value == null ? "NULL" : ValueText.format(value, columns.get(column).type());
    return text.codePointCount(0, text.length()) > LONGEST_SHOWN
        ? text.substring(0, text.offsetByCodePoints(0, LONGEST_SHOWN)) + "..."
        : text;
  }

  private Object hash(Row row) {
    Row identity = shape.key().isEmpty() ? row : row.select(shape.key());
    return shape
        .fields()
        .get(columns.size())
        .storage()
        .toCell()
        .apply(new Bytes(digest.of(RowCodec.encode(identity))));
  }

  private @Nullable String notes(Row row) {
    StringJoiner notes = new StringJoiner(",");
    boolean any = false;
    for (int i = 0; i < columns.size(); i++) {
      Storage.Spelling spelling = storages.get(i).spelling();
      if (spelling != null) {
        Object value = row.get(i);
        String note = value == null ? "" : spelling.note(value);
        any |= !note.isEmpty();
        notes.add(note);
      }
    }
    return any ? notes.toString() : null;
  }

  /** The row that a table's cells stand for. */
  Row row(Row cells) {
    Iterator<String> notes =
        (noted && cells.get(cells.size() - 1) instanceof String text
                ? List.of(text.split(",", -1))
                : List.<String>of())
            .iterator();
    @Nullable Object[] values = new Object[columns.size()];
    for (int i = 0; i < values.length; i++) {
      Storage.Spelling spelling = storages.get(i).spelling();
      String note = spelling != null && notes.hasNext() ? notes.next() : "";
      Object cell = cells.get(i);
      try {
        Object value = cell == null ? null : storages.get(i).toValue().apply(cell);
        values[i] = value == null || spelling == null ? value : spelling.restore(value, note);
      } catch (RuntimeException unreadable) {
        throw Refusal.tampered(
            "was changed by someone else: its column %s holds a value that is no %s"
                .formatted(columns.get(i).name(), columns.get(i).type().sql()));
      }
    }
    return Row.of(values);
  }

  /** Whether a statement would find the row that these cells stand for. */
  boolean finds(Row row, Row cells) {
    return hashed
        ? hash(row).equals(cells.get(columns.size()))
        : shape.key().stream().allMatch(i -> row.get(i) != null);
  }
}
