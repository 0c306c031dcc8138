package io.freshet.app.command;

import io.freshet.app.settings.Setting;
import java.io.PrintWriter;
import java.util.List;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
    name = "completion",
    description = "Prints a script with which bash or zsh completes commands and flags.")
final class CompletionCommand implements Subcommand {
  @Override
  public List<Setting> settings() {
    return List.of();
  }

  @Override
  public boolean reports() {
    return false;
  }

  @Override
  public void run(Invocation invocation) {
    PrintWriter out = invocation.terminal().out();
    out.print(AutoComplete.bash("freshet", new CommandLine(Commands.specification())));
    out.flush();
  }
}
