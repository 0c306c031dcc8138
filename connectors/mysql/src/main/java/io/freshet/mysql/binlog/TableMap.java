package io.freshet.mysql.binlog;

import io.freshet.core.catalog.TableName;
import io.freshet.core.value.Bytes;
import io.freshet.mysql.value.Input;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A table as it was when the rows that follow were written. Under {@code binlog_row_metadata=FULL}
 * it says all that is needed to read them, so no history of schemas is kept.
 */
public final class TableMap {
  private final Bytes definition;
  private final List<Field> fields = new ArrayList<>();
  private final List<Field> key = new ArrayList<>();
  private boolean named;

  public TableMap(Event event, boolean mariaDb) {
    definition = definition(event);
    Input in = new Input(definition.array());
    name(in);
    byte[] types = in.bytes(in.packed());
    Input metadata = in.slice(in.packed());
    for (byte type : types) {
      fields.add(Field.read(type & 0xFF, metadata));
    }
    in.skip((types.length + 7) / 8);
    while (in.remaining() > 0 && fields.stream().allMatch(Field::isKnown)) {
      describe(in.next(), in.slice(in.packed()), mariaDb);
    }
  }

  /** The number by which a map, or an event with rows, names its table for one statement. */
  public static long id(Event event) {
    return event.body().unsigned(6);
  }

  public static TableName name(Event event) {
    Input in = event.body();
    in.skip(8);
    return name(in);
  }

  /** Whether another map's event says just what this one did. */
  public boolean isRepeatedBy(Event event) {
    return definition.equals(definition(event));
  }

  /** Whether its columns have names, and types whose lengths are known. */
  public boolean isReadable() {
    return named;
  }

  /** Whether no two rows can agree in these columns. */
  public boolean isUniqueIn(List<String> columns) {
    return !key.isEmpty()
        && key.stream().allMatch(field -> columns.stream().anyMatch(field.name::equalsIgnoreCase));
  }

  /** The place of a column, or -1. */
  public int indexOf(String column) {
    return IntStream.range(0, fields.size())
        .filter(place -> fields.get(place).name.equalsIgnoreCase(column))
        .findFirst()
        .orElse(-1);
  }

  List<Field> fields() {
    return fields;
  }

  private static Bytes definition(Event event) {
    Input in = event.body();
    in.skip(8);
    return new Bytes(in.rest());
  }

  private static TableName name(Input in) {
    String schema = in.text(in.next());
    in.skip(1);
    String name = in.text(in.next());
    in.skip(1);
    return new TableName(schema, name);
  }

  /** Each part of the optional metadata lists only the columns that it applies to. */
  private void describe(int part, Input in, boolean mariaDb) {
    switch (part) {
      case 1 -> signs(in);
      case 2, 3 ->
          collations(
              in,
              part == 2,
              only(
                  Field.STRING,
                  Field.VARCHAR,
                  Field.BLOB,
                  Field.COMPRESSED_VARCHAR,
                  Field.COMPRESSED_BLOB,
                  mariaDb ? Field.GEOMETRY : Field.VECTOR));
      case 4 -> {
        fields.forEach(field -> field.name = in.text(in.packed()));
        named = true;
      }
      case 5, 6 ->
          only(part == 5 ? Field.SET : Field.ENUM)
              .forEach(
                  field ->
                      field.labels =
                          LongStream.range(0, in.packed())
                              .mapToObj(label -> in.bytes(in.packed()))
                              .toList());
      case 8, 9 -> {
        while (in.remaining() > 0) {
          key.add(fields.get((int) in.packed()));
          if (part == 9) {
            in.packed();
          }
        }
      }
      case 10, 11 -> collations(in, part == 10, only(Field.ENUM, Field.SET));
      default -> {}
    }
  }

  private void signs(Input in) {
    byte[] bits = in.rest();
    List<Field> numbers =
        only(
            Field.TINY,
            Field.SHORT,
            Field.INT24,
            Field.LONG,
            Field.LONGLONG,
            Field.FLOAT,
            Field.DOUBLE,
            Field.DECIMAL,
            Field.YEAR);
    // Releases differ in whether a YEAR has a bit, so those after one prove nothing.
    for (int i = 0; i < numbers.size() && numbers.get(i).type != Field.YEAR; i++) {
      numbers.get(i).unsigned = (bits[i / 8] & (0x80 >> (i % 8))) != 0;
    }
  }

  private static void collations(Input in, boolean byException, List<Field> texts) {
    int usual = byException ? (int) in.packed() : 0;
    texts.forEach(field -> field.collation = byException ? usual : (int) in.packed());
    while (byException && in.remaining() > 0) {
      texts.get((int) in.packed()).collation = (int) in.packed();
    }
  }

  private List<Field> only(int... types) {
    return fields.stream().filter(field -> field.isOneOf(types)).toList();
  }
}
