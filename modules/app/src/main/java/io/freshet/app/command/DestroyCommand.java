package io.freshet.app.command;

import io.freshet.app.http.ApiClient;
import io.freshet.app.http.Identity;
import io.freshet.app.http.Reports;
import io.freshet.app.settings.HttpAddress;
import io.freshet.app.settings.Setting;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.pipeline.PipelineSettings;
import io.freshet.pipeline.upkeep.Destruction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "destroy",
    description = "Removes the slot, publication, topics and local state. The views' tables stay.")
final class DestroyCommand implements Subcommand {
  @Option(names = "--yes", description = "Do it. A later run then has to load every table again.")
  private boolean yes;

  @Override
  public List<Setting> settings() {
    return List.of(
        Setting.SOURCE,
        Setting.TARGET,
        Setting.KAFKA,
        Setting.DATA_DIR,
        Setting.NAME,
        Setting.HTTP,
        Setting.HTTP_TOKEN);
  }

  @Override
  public void run(Invocation invocation) throws InterruptedException {
    if (!yes) {
      throw new FreshetException(
          ErrorCode.BAD_USAGE,
          "destroy would remove the slot, publication, topics and local state of the pipeline "
              + invocation.settings().name(),
          "Add --yes to do so. The views' tables stay, and a later run loads every table again.");
    }
    PipelineSettings settings = invocation.settings().pipeline();
    refuseIfRunning(invocation.settings().http(), Identity.of(settings));
    Destruction.Result result = Destruction.of(settings);
    invocation.report(Reports.destroyed(result), () -> lines(result, settings.name()));
    if (!result.faults().isEmpty()) {
      FreshetException first = result.faults().get(0);
      throw new ReportedFailure(
          first.code(),
          "not all could be removed: " + first.getMessage(),
          first.fix() + "\nThen run `freshet destroy --yes` again.");
    }
  }

  /** One that has another data directory, and has lost its source just now, shows only here. */
  private static void refuseIfRunning(HttpAddress address, Identity ours)
      throws InterruptedException {
    Optional<Identity> running;
    try {
      running = new ApiClient(address, Duration.ZERO).identify();
    } catch (FreshetException notAdmitted) {
      return; // Its token is not ours.
    }
    if (running.filter(ours::equals).isPresent()) {
      throw new FreshetException(
          ErrorCode.SLOT_IN_USE,
          "the pipeline " + ours.name() + " is running at " + address,
          "Stop it, and run `freshet destroy --yes` again.");
    }
  }

  private static List<String> lines(Destruction.Result result, String name) {
    List<String> lines = new ArrayList<>();
    result.removed().forEach(thing -> lines.add("Removed " + thing + "."));
    if (result.faults().isEmpty()) {
      lines.add(
          lines.isEmpty()
              ? "Nothing of the pipeline " + name + " was found."
              : "The views' tables stay, and a later run of the name "
                  + name
                  + " takes them over.");
    }
    for (FreshetException fault : result.faults()) {
      lines.add("Left something behind:");
      lines.addAll(Wording.fault(fault));
    }
    return lines;
  }
}
