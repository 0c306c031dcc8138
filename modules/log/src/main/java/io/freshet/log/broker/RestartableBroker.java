package io.freshet.log.broker;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * An embedded broker that keeps its address while it is stopped, and whose failure spares the JVM.
 */
public final class RestartableBroker implements AutoCloseable {
  private final Path directory;
  private final String address;
  private final Runnable listener = this::fail;
  private volatile boolean failed;
  private @Nullable EmbeddedBroker running;

  /** Bound while the broker is stopped. Another broker on this port would get our clients. */
  private @Nullable Socket placeholder;

  private boolean closed;

  public RestartableBroker(Path directory) {
    this.directory = directory;
    Halts.listen(listener);
    try {
      running = EmbeddedBroker.start(directory);
    } catch (RuntimeException fault) {
      Halts.forget(listener);
      throw fault;
    }
    address = running.address();
  }

  public String address() {
    return address;
  }

  /** Whether it has given up since it was last started. It must then be stopped. */
  public boolean hasFailed() {
    return failed;
  }

  /** Does nothing if it runs. */
  public synchronized void start() {
    if (running == null && !closed) {
      releasePort();
      failed = false;
      try {
        running = EmbeddedBroker.startAt(directory, address);
      } catch (RuntimeException fault) {
        holdPort();
        throw fault;
      }
    }
  }

  /** Does nothing if it is stopped. */
  public synchronized void stop() {
    EmbeddedBroker stopping = running;
    if (stopping != null) {
      running = null;
      stopping.close();
      holdPort();
      if (failed) {
        // Without this file, the next start checks the logs' ends, where a write may be torn.
        boolean unused = directory.resolve(".kafka_cleanshutdown").toFile().delete();
      }
      failed = false;
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    try {
      stop();
    } finally {
      releasePort();
      Halts.forget(listener);
    }
  }

  private void fail() {
    failed = true;
  }

  private void holdPort() {
    placeholder = new Socket();
    try {
      placeholder.setReuseAddress(true);
      placeholder.bind(new InetSocketAddress(Utils.getHost(address), Utils.getPort(address)));
    } catch (IOException taken) {
      // A start fails for as long as that lasts, and says so.
    }
  }

  private void releasePort() {
    Utils.closeQuietly(placeholder, "the broker's port");
    placeholder = null;
  }
}
