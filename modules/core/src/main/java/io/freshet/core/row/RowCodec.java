package io.freshet.core.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.value.ArrayValue;
import io.freshet.core.value.Bytes;
import io.freshet.core.value.Interval;
import io.freshet.core.value.NonFinite;
import io.freshet.core.value.Unchanged;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Writes a row as an Avro array of a union, which is the {@code Row} of the frames' schema. Stored
 * state uses the same bytes. Equal rows have equal bytes.
 */
public final class RowCodec {
  // The branches of the union. They are stored, so new ones go at the end.
  private static final int NULL = 0;
  private static final int BOOLEAN = 1;
  private static final int LONG = 2;
  private static final int FLOAT = 3;
  private static final int DOUBLE = 4;
  private static final int STRING = 5;
  private static final int BYTES = 6;
  private static final int SMALL_DECIMAL = 7;
  private static final int DECIMAL = 8;
  private static final int NON_FINITE = 9;
  private static final int INTERVAL = 10;
  private static final int ARRAY = 11;
  private static final int UNCHANGED = 12;

  private static final int UNCHECKED_COUNT = 1 << 12;
  private static final int DIGITS_IN_A_LONG = 18;
  private static final List<NonFinite> NON_FINITE_SYMBOLS =
      List.of(NonFinite.NEGATIVE_INFINITY, NonFinite.POSITIVE_INFINITY, NonFinite.NAN);

  private RowCodec() {}

  public static byte[] encode(Row row) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(64);
    try {
      write(row, EncoderFactory.get().directBinaryEncoder(bytes, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  public static Row decode(byte[] bytes) {
    return decode(bytes, 0);
  }

  /** Reads the row that starts at an offset. */
  public static Row decode(byte[] bytes, int offset) {
    try {
      return read(DecoderFactory.get().binaryDecoder(bytes, offset, bytes.length - offset, null));
    } catch (IOException | RuntimeException e) {
      throw new FreshetException(
          ErrorCode.FORMAT_UNKNOWN,
          "a stored row is not in a format that this release reads",
          "Run the release of Freshet that wrote it. If the disk has damaged it, run `freshet rebuild --from-source`.",
          e);
    }
  }

  public static void write(Row row, Encoder out) throws IOException {
    out.writeArrayStart();
    out.setItemCount(row.size());
    for (int i = 0; i < row.size(); i++) {
      writeValue(row.get(i), out);
    }
    out.writeArrayEnd();
  }

  /** The decoder must be over an array, so that it knows how much is left. */
  public static Row read(BinaryDecoder in) throws IOException {
    return read(in, false);
  }

  private static Row read(BinaryDecoder in, boolean inArray) throws IOException {
    @Nullable Object[] values = new Object[0];
    for (long block = in.readArrayStart(); block > 0; block = in.arrayNext()) {
      int start = values.length;
      values = Arrays.copyOf(values, Math.toIntExact(start + bounded(block, in)));
      for (int i = start; i < values.length; i++) {
        values[i] = readValue(in, inArray);
      }
    }
    return Row.of(values);
  }

  private static void writeValue(@Nullable Object value, Encoder out) throws IOException {
    if (value == null) {
      out.writeIndex(NULL);
    } else if (value instanceof Long number) {
      out.writeIndex(LONG);
      out.writeLong(number);
    } else if (value instanceof String text) {
      out.writeIndex(STRING);
      out.writeString(text);
    } else if (value instanceof BigDecimal decimal) {
      writeDecimal(decimal, out);
    } else if (value instanceof Boolean truth) {
      out.writeIndex(BOOLEAN);
      out.writeBoolean(truth);
    } else if (value instanceof Double number) {
      out.writeIndex(DOUBLE);
      out.writeDouble(number.isNaN() ? Double.NaN : number);
    } else if (value instanceof Float number) {
      out.writeIndex(FLOAT);
      out.writeFloat(number.isNaN() ? Float.NaN : number);
    } else if (value instanceof Bytes bytes) {
      out.writeIndex(BYTES);
      out.writeBytes(bytes.array());
    } else if (value instanceof NonFinite symbol) {
      out.writeIndex(NON_FINITE);
      out.writeEnum(NON_FINITE_SYMBOLS.indexOf(symbol));
    } else if (value instanceof Interval interval) {
      out.writeIndex(INTERVAL);
      out.writeInt(interval.months());
      out.writeInt(interval.days());
      out.writeLong(interval.micros());
    } else if (value instanceof ArrayValue array) {
      out.writeIndex(ARRAY);
      writeArray(array, out);
    } else if (value == Unchanged.VALUE) {
      out.writeIndex(UNCHANGED);
      out.writeEnum(0);
    } else {
      throw new IllegalArgumentException("not a SQL value: " + value.getClass().getName());
    }
  }

  private static void writeDecimal(BigDecimal decimal, Encoder out) throws IOException {
    if (decimal.precision() <= DIGITS_IN_A_LONG) {
      out.writeIndex(SMALL_DECIMAL);
      out.writeLong(decimal.scaleByPowerOfTen(decimal.scale()).longValue());
    } else {
      out.writeIndex(DECIMAL);
      out.writeBytes(decimal.unscaledValue().toByteArray());
    }
    out.writeInt(decimal.scale());
  }

  private static void writeArray(ArrayValue array, Encoder out) throws IOException {
    out.writeArrayStart();
    out.setItemCount(array.dimensions().size());
    for (ArrayValue.Dimension dimension : array.dimensions()) {
      out.writeInt(dimension.lowerBound());
      out.writeInt(dimension.length());
    }
    out.writeArrayEnd();
    write(Row.of(array.elements().toArray()), out);
  }

  private static @Nullable Object readValue(BinaryDecoder in, boolean inArray) throws IOException {
    int branch = in.readIndex();
    return switch (branch) {
      case NULL -> null;
      case BOOLEAN -> in.readBoolean();
      case LONG -> in.readLong();
      case FLOAT -> in.readFloat();
      case DOUBLE -> in.readDouble();
      case STRING -> new String(readBytes(in), UTF_8);
      case BYTES -> new Bytes(readBytes(in));
      case SMALL_DECIMAL -> BigDecimal.valueOf(in.readLong(), in.readInt());
      case DECIMAL -> new BigDecimal(new BigInteger(readBytes(in)), in.readInt());
      case NON_FINITE -> NON_FINITE_SYMBOLS.get(in.readEnum());
      case INTERVAL -> new Interval(in.readInt(), in.readInt(), in.readLong());
      case ARRAY -> {
        if (inArray) {
          throw new IOException("an array holds an array");
        }
        yield readArray(in);
      }
      case UNCHANGED -> {
        in.readEnum();
        yield Unchanged.VALUE;
      }
      default -> throw new IOException("unknown kind of value: " + branch);
    };
  }

  /** Reads Avro's {@code bytes} into an array of just that length. */
  public static byte[] readBytes(BinaryDecoder in) throws IOException {
    byte[] bytes = new byte[bounded(in.readInt(), in)];
    in.readFixed(bytes);
    return bytes;
  }

  /** Each item takes a byte at least, so a damaged count is refused before it fills the heap. */
  private static int bounded(long count, BinaryDecoder in) throws IOException {
    if (count < 0 || (count > UNCHECKED_COUNT && count > in.inputStream().available())) {
      throw new EOFException("a count of " + count + " is more than the bytes that are left");
    }
    return (int) count;
  }

  private static ArrayValue readArray(BinaryDecoder in) throws IOException {
    List<ArrayValue.Dimension> dimensions = new ArrayList<>();
    for (long block = in.readArrayStart(); block > 0; block = in.arrayNext()) {
      for (long i = 0; i < block; i++) {
        dimensions.add(new ArrayValue.Dimension(in.readInt(), in.readInt()));
      }
    }
    Row row = read(in, true);
    List<@Nullable Object> elements = new ArrayList<>(row.size());
    for (int i = 0; i < row.size(); i++) {
      elements.add(row.get(i));
    }
    return new ArrayValue(dimensions, elements);
  }
}
