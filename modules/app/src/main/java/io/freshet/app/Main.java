package io.freshet.app;

import io.freshet.app.command.Commands;
import io.freshet.app.console.Shutdown;
import io.freshet.app.console.Terminal;

/** The {@code freshet} command. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    System.exit(
        new Commands(Terminal.ofProcess(), System.getenv(), Shutdown.onSignal())
            .execute(arguments));
  }
}
