package io.freshet.mysql.binlog;

import com.github.shyiko.mysql.binlog.event.deserialization.AbstractRowsEventDataDeserializer;
import io.freshet.core.value.Bytes;
import io.freshet.core.value.Type;
import io.freshet.mysql.value.Input;
import io.freshet.mysql.value.Results;
import io.freshet.mysql.value.Temporals;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Turns the cells of the binary log into the values that a SELECT gives. */
final class Decoders {
  /** For each of the log's types, a pattern of the names of those that it stands for. */
  private static final Map<Integer, String> NAMES =
      Map.ofEntries(
          Map.entry(Field.TINY, "tinyint"),
          Map.entry(Field.SHORT, "smallint"),
          Map.entry(Field.INT24, "mediumint"),
          Map.entry(Field.LONG, "int"),
          Map.entry(Field.LONGLONG, "bigint"),
          Map.entry(Field.FLOAT, "float"),
          Map.entry(Field.DOUBLE, "double"),
          Map.entry(Field.DECIMAL, "decimal"),
          Map.entry(Field.BIT, "bit"),
          Map.entry(Field.YEAR, "year"),
          Map.entry(Field.DATE, "date"),
          Map.entry(Field.TIME, "time"),
          Map.entry(Field.DATETIME, "datetime"),
          Map.entry(Field.TIMESTAMP, "timestamp"),
          Map.entry(Field.JSON, "json"),
          Map.entry(Field.ENUM, "enum"),
          Map.entry(Field.SET, "set"),
          Map.entry(Field.VECTOR, "vector"),
          Map.entry(Field.STRING, "char|binary|uuid|inet4|inet6"),
          Map.entry(Field.VARCHAR, "varchar|varbinary|vector"),
          Map.entry(Field.COMPRESSED_VARCHAR, "varchar|varbinary"),
          Map.entry(Field.BLOB, ".*(text|blob)"),
          Map.entry(Field.COMPRESSED_BLOB, ".*(text|blob)"),
          Map.entry(Field.GEOMETRY, "geom.*|.*(point|linestring|polygon)"));

  private Decoders() {}

  /** Whether the log's column holds values of a type. */
  static boolean fits(Field field, Type type, Charsets charsets) {
    if (!type.name().replace(" unsigned", "").matches(NAMES.getOrDefault(field.type, ""))) {
      return false;
    }
    return switch (field.type) {
      case Field.TINY, Field.SHORT, Field.INT24, Field.LONG, Field.LONGLONG ->
          field.unsigned == null || field.unsigned == isUnsigned(type);
      case Field.DECIMAL, Field.BIT, Field.TIME, Field.DATETIME, Field.TIMESTAMP ->
          field.modifiers.equals(type.modifiers());
      case Field.ENUM, Field.SET ->
          type.labels().isEmpty() || labels(field, charsets).equals(type.labels());
      case Field.STRING,
          Field.VARCHAR,
          Field.BLOB,
          Field.COMPRESSED_VARCHAR,
          Field.COMPRESSED_BLOB ->
          charsets.agree(field.collation, type);
      default -> true;
    };
  }

  /** For a column that {@link #fits}. */
  static Function<Input, Object> of(Field field, Type type, Charsets charsets) {
    boolean unsigned = isUnsigned(type);
    return switch (field.type) {
      case Field.TINY, Field.SHORT, Field.INT24, Field.LONG, Field.LONGLONG ->
          in ->
              Results.integer(
                  unsigned ? in.unsigned(in.remaining()) : in.signed(in.remaining()),
                  unsigned,
                  type);
      case Field.BIT -> in -> Results.integer(in.bigEndian(in.remaining()), true, type);
      case Field.FLOAT -> in -> Float.intBitsToFloat((int) in.unsigned(4));
      case Field.DOUBLE -> in -> Double.longBitsToDouble(in.unsigned(8));
      case Field.DECIMAL -> in -> decimal(field.modifiers.get(0), field.modifiers.get(1), in);
      case Field.YEAR -> in -> year(in.next());
      case Field.DATE -> in -> date((int) in.unsigned(3));
      case Field.TIME -> Decoders::time;
      case Field.DATETIME -> in -> dateTime(in.bigEndian(5) - (1L << 39), fraction(in), type);
      case Field.TIMESTAMP ->
          in -> Temporals.instant(in.bigEndian(4) * 1_000_000 + fraction(in), type);
      case Field.JSON -> in -> JsonDocument.read(in).toString();
      case Field.ENUM -> label(labels(field, charsets));
      case Field.SET -> members(labels(field, charsets));
      case Field.COMPRESSED_VARCHAR, Field.COMPRESSED_BLOB ->
          string(field, type, charsets).compose(Compression::inflate);
      default -> string(field, type, charsets).compose(Input::rest);
    };
  }

  static BigDecimal decimal(int precision, int scale, Input in) {
    return AbstractRowsEventDataDeserializer.asBigDecimal(precision, scale, in.rest())
        .setScale(scale, RoundingMode.UNNECESSARY);
  }

  /** From the year and month as one number, and the day, hour, minute and second in their bits. */
  private static Object dateTime(long packed, long micros, Type type) {
    int months = (int) (packed >> 22);
    return Temporals.dateTime(
        months / 13, months % 13, (int) (packed >> 17) & 31, clock(packed & 0x1FFFF, micros), type);
  }

  static long clock(long packed, long micros) {
    return Temporals.time(packed >> 12, (packed >> 6) & 63, packed & 63, micros);
  }

  private static boolean isUnsigned(Type type) {
    return type.name().endsWith(" unsigned");
  }

  private static long year(int stored) {
    return stored == 0 ? 0 : 1900L + stored;
  }

  private static Object date(int packed) {
    return Temporals.date(packed >> 9, (packed >> 5) & 15, packed & 31);
  }

  /** The whole of it, fraction and all, is one number with an offset. */
  private static long time(Input in) {
    int length = in.remaining();
    long signed = in.bigEndian(length) - (1L << (8 * length - 1));
    long size = Math.abs(signed);
    int fractionBits = 8 * (length - 3);
    return Long.signum(signed)
        * clock(size >> fractionBits, micros(size & ((1L << fractionBits) - 1), length - 3));
  }

  private static long fraction(Input in) {
    int length = in.remaining();
    return micros(in.bigEndian(length), length);
  }

  /** Each byte holds two digits. */
  private static long micros(long fraction, int bytes) {
    return fraction * (bytes == 1 ? 10_000 : bytes == 2 ? 100 : 1);
  }

  private static List<String> labels(Field field, Charsets charsets) {
    return field.labels.stream().map(charsets.decoder(field.collation)).toList();
  }

  /** The number 0 is what a lax SQL mode stores for a wrong label. */
  private static Function<Input, Object> label(List<String> labels) {
    return in -> {
      int number = (int) in.unsigned(in.remaining());
      return number == 0 ? "" : labels.get(number - 1);
    };
  }

  private static Function<Input, Object> members(List<String> labels) {
    return in -> {
      StringBuilder text = new StringBuilder();
      // As in the server, a member that is empty gets no comma after it at the start.
      BitSet.valueOf(in.rest()).stream()
          .forEach(bit -> text.append(text.isEmpty() ? "" : ",").append(labels.get(bit)));
      return text.toString();
    };
  }

  /**
   * The log leaves out the padding of a fixed length. A SELECT shows that of bytes, and not of
   * text.
   */
  private static Function<byte[], Object> string(Field field, Type type, Charsets charsets) {
    return switch (type.name()) {
      case "binary" -> bytes -> new Bytes(Arrays.copyOf(bytes, field.modifiers.get(0)));
      case "uuid" -> bytes -> Identifiers.uuid(Arrays.copyOf(bytes, 16));
      case "inet4" -> bytes -> Identifiers.inet4(Arrays.copyOf(bytes, 4));
      case "inet6" -> bytes -> Identifiers.inet6(Arrays.copyOf(bytes, 16));
      default ->
          type.kind() == Type.Kind.BYTES ? Bytes::new : charsets.decoder(field.collation)::apply;
    };
  }
}
