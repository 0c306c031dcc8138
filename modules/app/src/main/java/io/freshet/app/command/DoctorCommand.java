package io.freshet.app.command;

import io.freshet.app.http.PortCheck;
import io.freshet.app.http.Reports;
import io.freshet.app.settings.HttpAddress;
import io.freshet.app.settings.Setting;
import io.freshet.app.settings.Settings;
import io.freshet.core.error.ErrorCode;
import io.freshet.pipeline.upkeep.Doctor;
import io.freshet.pipeline.upkeep.Finding;
import io.freshet.sql.file.ViewsFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "doctor",
    description =
        "Checks all that a pipeline needs, and says how to mend each fault. Changes nothing.")
final class DoctorCommand implements Subcommand {
  private static final String UNSET = "a setting that it needs is wrong";

  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description = "The views file. Default: views.sql, if there is one.")
  private @Nullable Path file;

  private final Finding given = new Finding("settings");
  private final Finding views = new Finding("views file");
  private final Finding directory = new Finding("data directory");
  private final Finding port = new Finding("http");
  private final Finding source = new Finding("source");
  private final Finding target = new Finding("target");
  private final Finding kafka = new Finding("kafka");

  @Override
  public List<Setting> settings() {
    return RunCommand.SETTINGS;
  }

  @Override
  public void run(Invocation invocation) throws InterruptedException {
    examine(invocation.settings());
    List<Finding> findings = List.of(given, views, directory, port, source, target, kafka);
    invocation.report(
        Reports.findings(findings),
        () -> findings.stream().flatMap(finding -> lines(finding).stream()).toList());
    int faults = findings.stream().mapToInt(finding -> finding.faults().size()).sum();
    if (faults > 0) {
      throw new ReportedFailure(
          ErrorCode.CHECK_FAILED,
          "the checks found " + Wording.count(faults, "fault"),
          "Mend each as its fix says, and run `freshet doctor` again.");
    }
  }

  /** Each setting is read by itself, so that a wrong one stops only the checks that need it. */
  private void examine(Settings settings) throws InterruptedException {
    given.attempt(settings::bounds);
    given.attempt(settings::pipeline);
    Optional<Doctor> doctor = given.attempt(settings::name).map(Doctor::new);
    boolean mayAlter = given.attempt(settings::prepareSource).orElse(false);
    Optional<Integer> partitions = given.attempt(settings::partitions);
    Optional<Optional<String>> named = given.attempt(settings::kafka);
    Optional<String> cluster = named.flatMap(address -> address);
    boolean embedded = named.isPresent() && cluster.isEmpty();
    Optional<ViewsFile> parsed = readViews();

    given
        .attempt(settings::dataDirectory)
        .ifPresentOrElse(
            root -> Doctor.dataDirectory(directory, root, embedded), () -> directory.skip(UNSET));
    Optional<HttpAddress> http = given.attempt(settings::http);
    if (http.isPresent()) {
      PortCheck.examine(port, http.get());
    } else {
      port.skip(UNSET);
    }
    given
        .attempt(settings::source)
        .filter(url -> doctor.isPresent())
        .ifPresentOrElse(
            url -> doctor.orElseThrow().source(source, url, mayAlter, parsed.orElse(null), views),
            () -> source.skip(UNSET));
    if (parsed.isPresent() && !doctor.map(Doctor::hasPlanned).orElse(false)) {
      views.skip(views.detail() + ", whose queries cannot be checked without the source");
    }
    given
        .attempt(settings::target)
        .filter(url -> doctor.isPresent())
        .ifPresentOrElse(url -> doctor.orElseThrow().target(target, url), () -> target.skip(UNSET));
    Optional<Map<String, String>> properties = given.attempt(settings::kafkaProperties);
    if (cluster.isPresent()
        && doctor.isPresent()
        && partitions.isPresent()
        && properties.isPresent()) {
      doctor.get().kafka(kafka, cluster.get(), properties.get(), partitions.get());
    } else {
      kafka.skip(embedded ? "the embedded broker starts with the pipeline" : UNSET);
    }
  }

  private Optional<ViewsFile> readViews() {
    if (file == null && !Files.exists(RunCommand.USUAL_FILE)) {
      views.skip("none is named, and there is no " + RunCommand.USUAL_FILE);
      return Optional.empty();
    }
    Path path = Objects.requireNonNullElse(file, RunCommand.USUAL_FILE);
    views.describe(path.toString());
    Optional<ViewsFile> parsed = views.attempt(() -> ViewsFile.read(path));
    parsed.ifPresent(found -> found.notices().forEach(views::warn));
    return parsed;
  }

  private static List<String> lines(Finding finding) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "%-7s  %-14s  %s"
            .formatted(finding.outcome().label(), finding.subject(), finding.detail())
            .stripTrailing());
    finding.warnings().forEach(warning -> lines.add("    warning: " + warning));
    finding.faults().forEach(fault -> lines.addAll(Wording.fault(fault)));
    return lines;
  }
}
