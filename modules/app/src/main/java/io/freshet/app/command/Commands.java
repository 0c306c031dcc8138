package io.freshet.app.command;

import io.freshet.app.console.ConsoleLog;
import io.freshet.app.console.Logging;
import io.freshet.app.console.Shutdown;
import io.freshet.app.console.Terminal;
import io.freshet.app.http.Reports;
import io.freshet.app.settings.Setting;
import io.freshet.app.settings.Settings;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.pipeline.Parts;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Parses a command line, runs the command, and turns its outcome into an exit status. */
public final class Commands {
  private static final String JSON = "--json";
  private static final String VERBOSE = "--verbose";
  private static final String CONFIG = "--config";
  private static final Pattern INVISIBLE = Pattern.compile("[\\p{Zs}\\p{Cf}&&[^ ]]");
  private static final Pattern SECRET_FLAG = Pattern.compile("--[\\w-]*(tok|pass|secret)");

  private final Terminal terminal;
  private final Map<String, String> environment;
  private final Shutdown shutdown;

  public Commands(Terminal terminal, Map<String, String> environment, Shutdown shutdown) {
    this.terminal = terminal;
    this.environment = environment;
    this.shutdown = shutdown;
  }

  public int execute(String... arguments) {
    List<String> words = List.of(arguments);
    ConsoleLog console = new ConsoleLog(terminal, words.contains(VERBOSE));
    try {
      ParseResult parsed = parse(arguments);
      if (!CommandLine.printHelpIfRequested(parsed)) {
        run(parsed, console);
      }
      return 0;
    } catch (FreshetException error) {
      return report(error, words, console);
    } catch (InterruptedException | RuntimeException | StackOverflowError fault) {
      return report(
          new FreshetException(
              ErrorCode.INTERNAL,
              "Freshet met a fault of its own: " + fault,
              "Run it again with --verbose, and report the output as a bug.",
              fault),
          words,
          console);
    }
  }

  /** Every command, with all its flags. */
  static CommandSpec specification() {
    CommandSpec root = CommandSpec.create().name("freshet");
    root.usageMessage()
        .description("Keeps materialized views fresh, at a cost set by what changed.")
        .footer(
            "",
            "Exit status: 0 done; 1 a check or the pipeline failed; 2 a wrong call, file or query.",
            "Each command has its own --help.");
    root.addOption(help());
    root.version("freshet " + version());
    root.addOption(
        OptionSpec.builder("--version").versionHelp(true).description("Show the version.").build());
    for (Subcommand command :
        List.of(
            new DemoCommand(),
            new RunCommand(),
            new ExplainCommand(),
            new ImportCommand(),
            new DoctorCommand(),
            new StatusCommand(),
            new WaitCommand(),
            new RefreshCommand(),
            new TailCommand(),
            new VerifyCommand(),
            new RebuildCommand(),
            new ApplyCommand(),
            new DropCommand(),
            new PurgeCommand(),
            new DestroyCommand(),
            new CompletionCommand())) {
      root.addSubcommand(null, specOf(command));
    }
    return root;
  }

  private ParseResult parse(String... arguments) {
    CommandLine line =
        new CommandLine(specification())
            .setOut(terminal.out())
            .setErr(terminal.err())
            .registerConverter(Path.class, Commands::path)
            .setExpandAtFiles(false)
            .setUsageHelpWidth(80)
            .setUsageHelpLongOptionsMaxWidth(26);
    try {
      return line.parseArgs(arguments);
    } catch (ParameterException e) {
      throw usageError(e, arguments);
    }
  }

  private void run(ParseResult parsed, ConsoleLog console) throws InterruptedException {
    ParseResult given = parsed.subcommand();
    if (given == null) {
      parsed.commandSpec().commandLine().usage(terminal.err());
      throw new FreshetException(ErrorCode.BAD_USAGE, "no command is given", "Try `freshet demo`.");
    }
    try (Parts logs = new Parts()) {
      logs.add(Logging.toConsole(console));
      Settings settings = settings(given);
      if (settings.logsJson()) {
        console.useJson();
      }
      ((Subcommand) given.commandSpec().userObject())
          .run(new Invocation(settings, terminal, shutdown, given.hasMatchedOption(JSON)));
    }
  }

  private Settings settings(ParseResult given) {
    Map<Setting, List<String>> flags = new EnumMap<>(Setting.class);
    for (Setting setting : Setting.values()) {
      OptionSpec option = given.matchedOption(setting.flag());
      if (option != null) {
        flags.put(
            setting,
            setting.label() == null
                ? List.of(String.valueOf(option.<Object>getValue()))
                : option.stringValues());
      }
    }
    return new Settings(flags, environment, given.<@Nullable Path>matchedOptionValue(CONFIG, null));
  }

  private static CommandSpec specOf(Subcommand command) {
    CommandSpec spec = CommandSpec.forAnnotatedObject(command);
    spec.usageMessage().sortOptions(false).abbreviateSynopsis(true);
    for (Setting setting : Setting.values()) {
      String label = setting.label();
      OptionSpec.Builder option =
          OptionSpec.builder(setting.flag())
              .description(setting.help())
              .hidden(!command.settings().contains(setting));
      spec.addOption(
          (label == null
                  ? option.type(boolean.class)
                  : option.type(String[].class).paramLabel(label))
              .build());
    }
    spec.addOption(
        OptionSpec.builder(CONFIG)
            .type(Path.class)
            .paramLabel("FILE")
            .description("The settings file. Default: freshet.yaml, if there is one.")
            .build());
    if (command.reports()) {
      spec.addOption(
          OptionSpec.builder(JSON).description("Print only JSON on standard output.").build());
    }
    return spec.addOption(
            OptionSpec.builder(VERBOSE)
                .description("Show stack traces and the libraries' warnings.")
                .build())
        .addOption(help());
  }

  /** A URL that was taken for a file would be printed with its password. */
  private static Path path(String argument) {
    if (argument.contains("://")) {
      throw new CommandLine.TypeConversionException(
          "a file is expected; a URL goes after --source or --target");
    }
    return Path.of(argument);
  }

  /** Only a jar has one. */
  private static String version() {
    return Objects.requireNonNullElse(
        Commands.class.getPackage().getImplementationVersion(), "(not packaged)");
  }

  private static OptionSpec help() {
    return OptionSpec.builder("-h", "--help")
        .usageHelp(true)
        .description("Show this help.")
        .build();
  }

  private static FreshetException usageError(ParameterException error, String... arguments) {
    String message = String.valueOf(error.getMessage());
    for (int i = 0; i < arguments.length; i++) {
      // The parser quotes what it does not understand, which may be a secret.
      String value = arguments[i].replaceFirst("^--[\\w-]+=", "");
      String flag = value.equals(arguments[i]) ? arguments[Math.max(0, i - 1)] : arguments[i];
      boolean secret = SECRET_FLAG.matcher(flag).lookingAt();
      if (!value.isEmpty() && !value.startsWith("--")) {
        message = message.replace(value, secret ? "***" : new DatabaseUrl(value).toString());
      }
    }
    String fix = "See `" + error.getCommandLine().getCommandSpec().qualifiedName() + " --help`.";
    if (error instanceof UnmatchedArgumentException unmatched
        && !unmatched.getSuggestions().isEmpty()) {
      fix = "Did you mean " + unmatched.getSuggestions().get(0) + "? " + fix;
    }
    return new FreshetException(ErrorCode.BAD_USAGE, message, fix);
  }

  private int report(FreshetException error, List<String> words, ConsoleLog console) {
    if (words.contains(JSON) && !(error instanceof ReportedFailure)) {
      // On one line, since it may follow the lines of a tail.
      terminal.out().println(Terminal.inertJson(Reports.error(error).toString()));
    }
    if (console.isJson()) {
      console.endInJson(error);
    } else {
      terminal.err().println(Terminal.inert(describe(error)));
      if (words.contains(VERBOSE)) {
        error.printStackTrace(terminal.err());
      }
    }
    return error.code().exitStatus();
  }

  static String describe(FreshetException error) {
    return "error: %s\n  fix: %s\n code: %s"
        .formatted(indented(visible(error.getMessage())), indented(error.fix()), error.code());
  }

  /** SQL pasted from a web page holds such characters, and they are often the whole fault. */
  private static String visible(String text) {
    return INVISIBLE
        .matcher(text)
        .replaceAll(found -> "<U+%04X>".formatted(found.group().codePointAt(0)));
  }

  private static String indented(String text) {
    return text.replace("\n", "\n       ");
  }
}
