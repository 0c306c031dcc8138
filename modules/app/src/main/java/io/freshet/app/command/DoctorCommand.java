package io.freshet.app.command;

import io.freshet.app.http.PortCheck;
import io.freshet.app.http.Reports;
import io.freshet.app.settings.HttpAddress;
import io.freshet.app.settings.Setting;
import io.freshet.app.settings.Settings;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.value.Dialect;
import io.freshet.pipeline.KafkaSettings;
import io.freshet.pipeline.upkeep.Doctor;
import io.freshet.pipeline.upkeep.Finding;
import io.freshet.pipeline.views.ViewsText;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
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

  @Option(
      names = "--needs",
      description = "Also print the grants, topics and ACLs that an administrator must provide.")
  private boolean needs;

  private final Finding given = new Finding("settings");
  private final Finding views = new Finding("views file");
  private final Finding directory = new Finding("data directory");
  private final Finding port = new Finding("http");
  private final Finding source = new Finding("source");
  private final List<Finding> targets = new ArrayList<>();
  private final Finding kafka = new Finding("kafka");

  @Override
  public List<Setting> settings() {
    return RunCommand.SETTINGS;
  }

  @Override
  public void run(Invocation invocation) throws InterruptedException {
    examine(invocation.settings());
    List<Finding> findings =
        Stream.of(List.of(given, views, directory, port, source), targets, List.of(kafka))
            .flatMap(List::stream)
            .toList();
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
    Optional<KafkaSettings> named = given.attempt(settings::kafka);
    boolean embedded = named.isPresent() && named.get().address() == null;
    Optional<Doctor.Wish> parsed = readViews(settings);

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
    for (DatabaseUrl url :
        given.attempt(settings::targets).filter(urls -> doctor.isPresent()).orElse(List.of())) {
      Finding target = new Finding("target");
      targets.add(target);
      doctor.orElseThrow().target(target, url);
    }
    if (targets.isEmpty()) {
      targets.add(new Finding("target"));
      targets.get(0).skip(UNSET);
    }
    if (named.isPresent() && !embedded && doctor.isPresent() && partitions.isPresent()) {
      doctor.get().kafka(kafka, named.get(), partitions.get());
    } else {
      kafka.skip(embedded ? "the embedded broker starts with the pipeline" : UNSET);
    }
  }

  private Optional<Doctor.Wish> readViews(Settings settings) {
    List<String> replicated = given.attempt(settings::replicated).orElse(List.of());
    List<String> excluded = given.attempt(settings::excluded).orElse(List.of());
    if (file == null && !Files.exists(RunCommand.USUAL_FILE)) {
      if (replicated.isEmpty()) {
        views.skip("none is named, and there is no " + RunCommand.USUAL_FILE);
        return Optional.empty();
      }
      views.describe("none, but tables to replicate");
      return Optional.of(new Doctor.Wish(ViewsText.NONE, replicated, excluded));
    }
    Path path = Objects.requireNonNullElse(file, RunCommand.USUAL_FILE);
    views.describe(path.toString());
    // A source that is not given, or not known, is reported in its own place.
    Dialect dialect = new Finding("source").attempt(settings::dialect).orElse(Dialect.POSTGRESQL);
    return views.attempt(
        () -> {
          ViewsText text = ViewsText.read(path);
          text.parse(dialect).notices().forEach(views::warn);
          return new Doctor.Wish(text, replicated, excluded);
        });
  }

  private List<String> lines(Finding finding) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "%-7s  %-14s  %s"
            .formatted(finding.outcome().label(), finding.subject(), finding.detail())
            .stripTrailing());
    finding.warnings().forEach(warning -> lines.add("    warning: " + warning));
    finding.faults().forEach(fault -> lines.addAll(Wording.fault(fault)));
    if (needs
        || finding.faults().stream()
            .anyMatch(fault -> fault.code() == ErrorCode.PRIVILEGE_MISSING)) {
      finding.needs().forEach(need -> lines.add("    needs: " + need));
    }
    return lines;
  }
}
