package io.freshet.app.command;

import io.freshet.app.settings.Setting;
import java.util.List;

/** A command that the running pipeline carries out. */
interface RemoteCommand extends Subcommand {
  @Override
  default List<Setting> settings() {
    return List.of(Setting.HTTP, Setting.HTTP_TOKEN);
  }
}
