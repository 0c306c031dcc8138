package io.freshet.postgres.silence;

import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** A socket that shows whether it is waiting, and whether any bytes have moved. */
final class WatchedSocket extends Socket {
  /** A long write is cut into pieces, so that its progress shows. */
  private static final int PIECE_BYTES = 1 << 16;

  private interface Transfer {
    int run() throws IOException;
  }

  private final AtomicLong reads = new AtomicLong();
  private final AtomicLong writes = new AtomicLong();
  private final AtomicInteger blocked = new AtomicInteger();
  private final CountDownLatch closed = new CountDownLatch(1);
  private volatile boolean givenUp;

  long reads() {
    return reads.get();
  }

  long writes() {
    return writes.get();
  }

  boolean isBlocked() {
    return blocked.get() > 0;
  }

  /** Whether it was closed within a time. */
  boolean awaitClosing(Duration time) throws InterruptedException {
    return closed.await(time.toNanos(), TimeUnit.NANOSECONDS);
  }

  /** Makes every read and write fail, also one that is blocked. */
  void giveUp() throws IOException {
    givenUp = true;
    close();
  }

  @Override
  public synchronized void close() throws IOException {
    closed.countDown();
    super.close();
  }

  @Override
  public InputStream getInputStream() throws IOException {
    return new FilterInputStream(super.getInputStream()) {
      @Override
      public int read() throws IOException {
        return count(reads, in::read);
      }

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        return count(reads, () -> in.read(bytes, offset, length));
      }
    };
  }

  @Override
  public OutputStream getOutputStream() throws IOException {
    return new FilterOutputStream(super.getOutputStream()) {
      @Override
      public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length; ) {
          int start = offset + done;
          int piece = Math.min(PIECE_BYTES, length - done);
          done +=
              count(
                  writes,
                  () -> {
                    out.write(bytes, start, piece);
                    return piece;
                  });
        }
      }
    };
  }

  private int count(AtomicLong transfers, Transfer transfer) throws IOException {
    blocked.incrementAndGet();
    try {
      int result = transfer.run();
      transfers.incrementAndGet();
      return result;
    } catch (IOException e) {
      throw givenUp ? new SocketException("the server has stopped answering") : e;
    } finally {
      blocked.decrementAndGet();
    }
  }
}
