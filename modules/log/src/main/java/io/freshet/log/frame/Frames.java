package io.freshet.log.frame;

import static java.util.Objects.requireNonNull;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * A frame is a list of messages in Avro's single-object encoding: two marker bytes, the fingerprint
 * of the schema, which is the format's version, and the data.
 */
public final class Frames {
  static final Schema SCHEMA = readSchema();

  private static final byte[] HEADER =
      ByteBuffer.allocate(10)
          .order(ByteOrder.LITTLE_ENDIAN)
          .put((byte) 0xC3)
          .put((byte) 0x01)
          .putLong(SchemaNormalization.parsingFingerprint64(SCHEMA))
          .array();

  private Frames() {}

  public static byte[] encode(List<? extends Message> messages) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(512);
    bytes.writeBytes(HEADER);
    try {
      BinaryEncoder out = EncoderFactory.get().binaryEncoder(bytes, null);
      new MessageWriter(out).writeAll(messages);
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  public static List<Message> decode(byte[] frame) {
    int start = HEADER.length;
    if (frame.length < start || !Arrays.equals(frame, 0, start, HEADER, 0, start)) {
      throw unreadable(null);
    }
    try {
      return new MessageReader(
              DecoderFactory.get().binaryDecoder(frame, start, frame.length - start, null))
          .readAll();
    } catch (IOException | RuntimeException e) {
      throw unreadable(e);
    }
  }

  private static FreshetException unreadable(@Nullable Throwable cause) {
    return new FreshetException(
        ErrorCode.FORMAT_UNKNOWN,
        "a frame in one of the pipeline's topics is not in a format that this release reads",
        "Run the release of Freshet that wrote it, and let nothing else write to its topics.",
        cause);
  }

  private static Schema readSchema() {
    try (InputStream in = requireNonNull(Frames.class.getResourceAsStream("frame-v1.avsc"))) {
      return new Schema.Parser().parse(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
