package io.freshet.sql.answer;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.value.Bytes;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Entries in a scratch file, which is gone once it is closed or the process is killed. */
final class Run implements AutoCloseable {
  private static final int BUFFER_BYTES = 32 * 1024;

  private final Path directory;
  private final FileChannel file;
  private long count;

  Run(Path directory) {
    this.directory = directory;
    try {
      Path path = Files.createTempFile(Files.createDirectories(directory), "rows-", ".run");
      file = FileChannel.open(path, READ, WRITE, DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw unusable(directory, e);
    }
  }

  void write(Cursor entries) {
    DataOutputStream out =
        new DataOutputStream(
            new BufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES));
    try {
      for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
        writeBytes(entry.key(), out);
        writeBytes(entry.encoded(), out);
        out.writeLong(entry.expected());
        out.writeLong(entry.actual());
        out.writeBoolean(entry.tied());
        count++;
      }
      out.flush();
    } catch (IOException e) {
      throw unusable(directory, e);
    }
  }

  /** Starts at the first entry. Cursors do not disturb each other. */
  Cursor read() {
    DataInputStream in = new DataInputStream(new BufferedInputStream(new Input(), BUFFER_BYTES));
    return new Cursor() {
      private long left = count;

      @Override
      public @Nullable Entry next() {
        if (left == 0) {
          return null;
        }
        left--;
        try {
          return new Entry(
              readBytes(in), readBytes(in), in.readLong(), in.readLong(), in.readBoolean());
        } catch (IOException e) {
          throw unusable(directory, e);
        }
      }
    };
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw unusable(directory, e);
    }
  }

  private static void writeBytes(Bytes bytes, DataOutputStream out) throws IOException {
    out.writeInt(bytes.array().length);
    out.write(bytes.array());
  }

  private static Bytes readBytes(DataInputStream in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return new Bytes(bytes);
  }

  private static FreshetException unusable(Path directory, IOException cause) {
    return new FreshetException(
        ErrorCode.DATA_DIRECTORY_UNUSABLE,
        "Cannot keep the rows to compare in " + directory + ": " + cause,
        "Make that directory writable, with room for a few copies of the view's rows.",
        cause);
  }

  /** Reads the file from a position of its own. */
  private final class Input extends InputStream {
    private long position;

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      int read = file.read(ByteBuffer.wrap(bytes, offset, length), position);
      position += Math.max(read, 0);
      return read;
    }
  }
}
