package io.freshet.app.http;

import io.freshet.app.settings.HttpAddress;
import io.freshet.core.error.FreshetException;
import io.freshet.pipeline.upkeep.Finding;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;

/** Finds out whether a pipeline could listen at an address. */
public final class PortCheck {
  private PortCheck() {}

  /** A Freshet that is running there is no fault. */
  public static void examine(Finding finding, HttpAddress address) throws InterruptedException {
    finding.describe(address.toString());
    finding.attempt(() -> new Gate(address));
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(new InetSocketAddress(address.host(), address.port()));
    } catch (IOException taken) {
      try {
        new ApiClient(address, Duration.ZERO)
            .identify()
            .ifPresentOrElse(
                found ->
                    finding.describe(
                        address + ", where the pipeline " + found.name() + " is running"),
                () -> finding.fail(ApiServer.cannotListen(address, taken)));
      } catch (FreshetException refusal) {
        finding.warn("A Freshet is running there, but " + refusal.getMessage() + ".");
      }
    }
  }
}
