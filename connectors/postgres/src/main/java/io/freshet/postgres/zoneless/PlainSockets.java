package io.freshet.postgres.zoneless;

import io.freshet.postgres.KeepAliveSockets;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;

/** The driver's {@code socketFactory}: our usual one, behind the filter. */
public final class PlainSockets extends KeepAliveSockets {
  @Override
  protected Socket newSocket() {
    return new Socket() {
      @Override
      public OutputStream getOutputStream() throws IOException {
        return new StartupFilter(super.getOutputStream());
      }
    };
  }
}
