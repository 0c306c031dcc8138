package io.freshet.mysql.binlog;

import com.github.luben.zstd.ZstdInputStream;
import io.freshet.mysql.value.Input;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.function.Predicate;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/** Unpacks what the servers compress. */
final class Compression {
  private static final int ZSTD = 0;

  private Compression() {}

  /**
   * One of MariaDB's events or values: a byte that says how, the full length, and zlib's output.
   */
  static byte[] inflate(Input in) {
    int header = in.remaining() == 0 ? 0 : in.next();
    if (header == 0) {
      return in.rest();
    }
    byte[] plain = new byte[Math.toIntExact(in.bigEndian(header & 7))];
    Inflater inflater = new Inflater((header & 8) != 0);
    try {
      inflater.setInput(in.rest());
      if (inflater.inflate(plain) != plain.length) {
        throw new DataFormatException("too short");
      }
      return plain;
    } catch (DataFormatException e) {
      throw new IllegalStateException("the binary log has damaged compressed data", e);
    } finally {
      inflater.end();
    }
  }

  /** Hands on the events of one of MySQL's compressed transactions, one at a time, while wanted. */
  static boolean expand(Event payload, Predicate<Event> handler) {
    Input body = payload.body();
    long method = ZSTD;
    for (long field = body.packed(); field != 0; field = body.packed()) {
      Input value = body.slice(body.packed());
      method = field == 2 ? value.packed() : method;
    }
    try (InputStream events =
        method == ZSTD
            ? new BufferedInputStream(new ZstdInputStream(body.stream()))
            : body.stream()) {
      byte[] header = events.readNBytes(Event.HEADER);
      while (header.length > 0) {
        byte[] bytes = Arrays.copyOf(header, Dump.size(header));
        new DataInputStream(events).readFully(bytes, header.length, bytes.length - header.length);
        header = events.readNBytes(Event.HEADER);
        if (!handler.test(
            Event.of(new Input(bytes), payload.start(), payload.end(), header.length > 0))) {
          return false;
        }
      }
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException("the binary log has a damaged compressed transaction", e);
    }
  }
}
