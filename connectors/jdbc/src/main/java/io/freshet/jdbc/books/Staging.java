package io.freshet.jdbc.books;

import static java.util.Objects.requireNonNull;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.row.Row;
import io.freshet.core.row.RowCodec;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.value.Bytes;
import io.freshet.core.value.Type;
import io.freshet.jdbc.storage.Storage;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * One generation's deltas that wait out of sight. They are one stream of bytes, cut into pieces, so
 * staging holds any row, whatever the target's types and its limit on a statement's size. Each
 * delta is its weight, the length of its row, and the row as {@link RowCodec} writes it.
 */
public final class Staging {
  private static final String OF_GENERATION =
      " WHERE pipeline = ? AND group_id = ? AND generation = ?";
  private static final int BATCH_BYTES = 2 << 20;

  private final Books books;
  private final String pipeline;
  private final long group;
  private final long generation;
  private final int pieceBytes;

  Staging(Books books, long group, long generation) {
    this.books = books;
    this.pipeline = books.pipeline();
    this.group = group;
    this.generation = generation;
    this.pieceBytes = books.session().rows().stagingBytes();
  }

  boolean isEmpty() {
    return books
        .query(
            Ledger.STAGING,
            "SELECT 1 FROM #" + OF_GENERATION + " LIMIT 1",
            row -> true,
            pipeline,
            group,
            generation)
        .isEmpty();
  }

  public void add(List<WeightedRow> deltas, boolean apart) {
    long next = deltas.isEmpty() ? 0 : pieces(apart) + 1;
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (WeightedRow delta : deltas) {
      byte[] row = RowCodec.encode(delta.row());
      bytes.writeBytes(
          ByteBuffer.allocate(Long.BYTES + Integer.BYTES)
              .putLong(delta.weight())
              .putInt(row.length)
              .array());
      bytes.writeBytes(row);
      if (bytes.size() >= BATCH_BYTES) {
        next = write(bytes.toByteArray(), apart, next);
        bytes.reset();
      }
    }
    write(bytes.toByteArray(), apart, next);
  }

  private long write(byte[] bytes, boolean apart, long first) {
    List<Row> pieces = new ArrayList<>();
    for (int at = 0; at < bytes.length; at += pieceBytes) {
      Bytes content =
          new Bytes(Arrays.copyOfRange(bytes, at, Math.min(bytes.length, at + pieceBytes)));
      pieces.add(Row.of(pipeline, group, generation, flag(apart), first + pieces.size(), content));
    }
    if (!pieces.isEmpty()) {
      books.insert(Ledger.STAGING, pieces);
    }
    return first + pieces.size();
  }

  /** Makes ordinary ones of the deltas that are staged apart. */
  public void takeIn() {
    if (pieces(true) > 0) {
      books.updateAll(
          Ledger.STAGING,
          "UPDATE # SET piece = piece + ?, apart = 0" + OF_GENERATION + " AND apart = 1",
          pieces(false),
          pipeline,
          group,
          generation);
    }
  }

  /** Streams the deltas as they came. The consumer may run statements. */
  public void read(boolean apart, Consumer<WeightedRow> deltas) {
    try (DataInputStream in = new DataInputStream(new Pages(apart))) {
      while (in.available() > 0) {
        long weight = in.readLong();
        byte[] row = new byte[in.readInt()];
        in.readFully(row);
        deltas.accept(new WeightedRow(RowCodec.decode(row), weight));
      }
    } catch (IOException e) {
      throw new FreshetException(
          ErrorCode.TARGET_FAILED,
          "pieces of the rows that are staged in the target are missing",
          "Rebuild the view, and let nothing but Freshet write to its own tables.",
          e);
    }
  }

  public void clear(boolean apartToo) {
    books.updateAll(
        Ledger.STAGING,
        "DELETE FROM #" + OF_GENERATION + (apartToo ? "" : " AND apart = 0"),
        pipeline,
        group,
        generation);
  }

  /** They are numbered from 1, without gaps. */
  private long pieces(boolean apart) {
    return books
        .query(
            Ledger.STAGING,
            "SELECT max(piece) FROM #" + OF_GENERATION + " AND apart = ?",
            row -> row.getLong(1),
            pipeline,
            group,
            generation,
            flag(apart))
        .get(0);
  }

  private static long flag(boolean apart) {
    return apart ? 1 : 0;
  }

  /** Reads a few pieces at a time. It has bytes available until it ends. */
  private final class Pages extends InputStream {
    private final boolean apart;
    private final long last;
    private final Storage content = books.session().types().of(Type.BYTES);
    private long done;
    private ByteBuffer page = ByteBuffer.allocate(0);

    Pages(boolean apart) {
      this.apart = apart;
      this.last = pieces(apart);
    }

    @Override
    public int available() throws IOException {
      if (!page.hasRemaining() && done < last) {
        long end = Math.min(last, done + BATCH_BYTES / pieceBytes);
        List<byte[]> pieces =
            books.query(
                Ledger.STAGING,
                "SELECT "
                    + content.read("content")
                    + " FROM #"
                    + OF_GENERATION
                    + " AND apart = ? AND piece > ? AND piece <= ? ORDER BY piece",
                row -> ((Bytes) requireNonNull(books.value(row, 1, content))).array(),
                pipeline,
                group,
                generation,
                flag(apart),
                done,
                end);
        if (pieces.size() != end - done) {
          throw new EOFException();
        }
        page = ByteBuffer.allocate(pieces.stream().mapToInt(piece -> piece.length).sum());
        pieces.forEach(page::put);
        page.flip();
        done = end;
      }
      return page.remaining();
    }

    @Override
    public int read() throws IOException {
      return available() == 0 ? -1 : Byte.toUnsignedInt(page.get());
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      int count = Math.min(length, available());
      page.get(into, offset, count);
      return count == 0 && length > 0 ? -1 : count;
    }
  }
}
