package io.freshet.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.row.Row;
import io.freshet.core.row.RowCodec;
import io.freshet.core.text.InvalidValueException;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Dialect;
import io.freshet.core.value.Type;
import io.freshet.log.frame.Frames;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** Values as text, in rows and in frames. */
class ValuesFuzzTest {
  private static final int HEADER_BYTES = 10;
  private static final byte[] HEADER = Arrays.copyOf(Frames.encode(List.of()), HEADER_BYTES);

  private static final List<Type> TYPES =
      List.of(
          Type.BOOLEAN,
          Type.SMALLINT,
          Type.BIGINT,
          Type.NUMERIC,
          Type.REAL,
          Type.DOUBLE,
          Type.BYTES,
          Type.DATE,
          Type.TIME,
          Type.TIMESTAMP,
          Type.TIMESTAMPTZ,
          Type.INTERVAL,
          Type.arrayOf(Type.TEXT),
          Type.arrayOf(Type.NUMERIC),
          mysql(Type.DATE),
          mysql(Type.TIME),
          mysql(Type.TIMESTAMP));

  @FuzzTest
  void text(byte[] bytes) {
    for (Type type : TYPES) {
      Object value;
      try {
        value = ValueText.parse(new String(bytes, UTF_8), type);
      } catch (InvalidValueException refusal) {
        continue;
      }
      assertThat(ValueText.parse(ValueText.format(value, type), type))
          .as(type.sql())
          .isEqualTo(value);
    }
  }

  @FuzzTest
  void row(byte[] bytes) {
    Row row;
    try {
      row = RowCodec.decode(bytes);
    } catch (FreshetException refusal) {
      assertThat(refusal.code()).isEqualTo(ErrorCode.FORMAT_UNKNOWN);
      return;
    }
    assertThat(RowCodec.decode(RowCodec.encode(row))).isEqualTo(row);
  }

  /** The input is what follows the header. */
  @FuzzTest
  void frame(byte[] bytes) {
    byte[] frame = ByteBuffer.allocate(HEADER.length + bytes.length).put(HEADER).put(bytes).array();
    try {
      assertThat(Frames.decode(frame)).doesNotContainNull();
    } catch (FreshetException refusal) {
      assertThat(refusal.code()).isEqualTo(ErrorCode.FORMAT_UNKNOWN);
    }
  }

  private static Type mysql(Type type) {
    return new Type(
        type.kind(), type.name(), List.of(), null, List.of(), null, true, Dialect.MYSQL);
  }
}
