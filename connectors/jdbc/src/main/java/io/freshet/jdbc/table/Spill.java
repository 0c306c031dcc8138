package io.freshet.jdbc.table;

import static java.util.Objects.requireNonNull;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.RetriableException;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sorted runs in a temporary file, which loses its name at once and so cannot outlast a crash. */
final class Spill implements AutoCloseable {
  private static final int BUFFER_BYTES = 32 << 10;

  private record Extent(long start, int rows) {}

  private final List<Extent> extents = new ArrayList<>();
  private @Nullable FileChannel file;

  void write(Run run) {
    try {
      if (file == null) {
        file =
            FileChannel.open(
                Files.createTempFile("freshet-sum", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
      }
      long start = file.position();
      int rows = 0;
      DataOutputStream out =
          new DataOutputStream(
              new BufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES));
      for (; run.advance(); rows++) {
        Run.Head head = run.head();
        for (long part :
            new long[] {head.order(), head.key(), head.high(), head.low(), head.weight()}) {
          out.writeLong(part);
        }
        byte[] row = run.row();
        out.writeInt(row.length);
        out.write(row);
      }
      out.flush();
      extents.add(new Extent(start, rows));
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** A new cursor for each run that was written. */
  List<Run> runs() {
    return extents.stream().<Run>map(extent -> new Cursor(requireNonNull(file), extent)).toList();
  }

  @Override
  public void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static RetriableException failure(IOException cause) {
    return new RetriableException(
        ErrorCode.TARGET_FAILED,
        "cannot sort a view's rows in %s: %s"
            .formatted(System.getProperty("java.io.tmpdir"), cause),
        "Make room there, or name another folder with -Djava.io.tmpdir in FRESHET_JAVA_OPTS.",
        cause);
  }

  private static final class Cursor implements Run {
    private final FileChannel file;
    private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES).flip();
    private long position;
    private int rowsLeft;
    private int rowBytes;
    private Head head = new Head(0, 0, 0, 0, 0);

    Cursor(FileChannel file, Extent extent) {
      this.file = file;
      this.position = extent.start();
      this.rowsLeft = extent.rows();
    }

    @Override
    public boolean advance() {
      if (rowsLeft-- == 0) {
        return false;
      }
      int skipped = Math.min(rowBytes, buffer.remaining());
      buffer.position(buffer.position() + skipped);
      position += rowBytes - skipped;
      ByteBuffer in = ByteBuffer.wrap(take(5 * Long.BYTES + Integer.BYTES));
      head = new Head(in.getLong(), in.getLong(), in.getLong(), in.getLong(), in.getLong());
      rowBytes = in.getInt();
      return true;
    }

    @Override
    public Head head() {
      return head;
    }

    @Override
    public byte[] row() {
      byte[] row = take(rowBytes);
      rowBytes = 0;
      return row;
    }

    private byte[] take(int length) {
      byte[] bytes = new byte[length];
      for (int at = 0; at < length; ) {
        if (!buffer.hasRemaining()) {
          fill();
        }
        int count = Math.min(length - at, buffer.remaining());
        buffer.get(bytes, at, count);
        at += count;
      }
      return bytes;
    }

    private void fill() {
      try {
        if (file.read(buffer.clear(), position) < 0) {
          throw new EOFException();
        }
        position += buffer.flip().remaining();
      } catch (IOException e) {
        throw failure(e);
      }
    }
  }
}
