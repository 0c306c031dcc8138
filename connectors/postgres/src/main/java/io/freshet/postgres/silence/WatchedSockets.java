package io.freshet.postgres.silence;

import io.freshet.postgres.KeepAliveSockets;
import java.net.Socket;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** The driver's {@code socketFactory} for a connection that has a {@link SilenceWatch}. */
public final class WatchedSockets extends KeepAliveSockets {
  private final @Nullable SilenceWatch watch;

  public WatchedSockets(Properties properties) {
    watch = SilenceWatch.named(properties);
  }

  @Override
  protected Socket newSocket() {
    return watch == null ? new Socket() : watch.newSocket();
  }
}
