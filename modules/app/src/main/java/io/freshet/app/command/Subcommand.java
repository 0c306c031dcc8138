package io.freshet.app.command;

import io.freshet.app.settings.Setting;
import java.util.List;

/** One of the commands. Its own flags are its fields; those of the settings are added to it. */
interface Subcommand {
  /**
   * The settings that its help lists. It accepts the others too, so that scripts can share flags.
   */
  List<Setting> settings();

  /** Whether it prints a report, and so takes {@code --json}. */
  default boolean reports() {
    return true;
  }

  void run(Invocation invocation) throws InterruptedException;
}
