package io.freshet.app.settings;

import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.pipeline.PipelineSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The settings of one command. A flag beats an environment variable, which beats the file. */
public final class Settings {
  private static final Path DEFAULT_FILE = Path.of("freshet.yaml");
  private static final int MAX_PARTITIONS = 64;
  private static final int MAX_PORT = 65_535;
  private static final Pattern NAME = Pattern.compile("[a-z][a-z0-9_]{0,39}");
  private static final Pattern ADDRESS =
      Pattern.compile("([A-Za-z0-9.-]+|\\[[0-9A-Fa-f:.]+]):(\\d{1,5})");

  private final Map<Setting, String> flags;
  private final Map<String, String> environment;
  private final SettingsFile file;

  /** Reads the named file or, if there is one in the working directory, {@code freshet.yaml}. */
  public Settings(
      Map<Setting, String> flags, Map<String, String> environment, @Nullable Path config) {
    this.flags = flags;
    this.environment = environment;
    this.file = new SettingsFile(config == null ? DEFAULT_FILE : config, environment);
    if (config != null || Files.exists(DEFAULT_FILE)) {
      file.read();
    }
  }

  public PipelineSettings pipeline() {
    DatabaseUrl source = source();
    Given target = find(Setting.TARGET);
    Given kafka = find(Setting.KAFKA);
    return new PipelineSettings(
        name(),
        source,
        target == null ? source : new DatabaseUrl(target.value()),
        kafka == null ? null : kafka.value(),
        // They are meant for the user's cluster, and could lock us out of our own broker.
        kafka == null ? Map.of() : file.kafkaProperties(),
        Path.of(require(Setting.DATA_DIR).value()),
        partitions(),
        truth(require(Setting.PREPARE_SOURCE)));
  }

  public DatabaseUrl source() {
    return new DatabaseUrl(require(Setting.SOURCE).value());
  }

  public String name() {
    Given name = require(Setting.NAME);
    if (!NAME.matcher(name.value()).matches()) {
      throw name.wrong(
          "cannot name a slot and topics",
          "Give up to 40 lower-case letters, digits and underscores, a letter first.");
    }
    return name.value();
  }

  public int partitions() {
    Given given = require(Setting.PARTITIONS);
    int count = given.value().matches("\\d{1,3}") ? Integer.parseInt(given.value()) : 0;
    if (count < 1 || count > MAX_PARTITIONS) {
      throw given.wrong(
          "is not a number of partitions", "Give a number from 1 to " + MAX_PARTITIONS + ".");
    }
    return count;
  }

  public HttpAddress http() {
    Given given = require(Setting.HTTP);
    Matcher address = ADDRESS.matcher(given.value());
    if (!address.matches() || Integer.parseInt(address.group(2)) > MAX_PORT) {
      throw given.wrong("is not an address", "Give a host and a port, such as 127.0.0.1:7710.");
    }
    Given token = find(Setting.HTTP_TOKEN);
    if (token != null && !token.value().matches("\\p{Graph}+")) {
      throw token.wrong(
          "cannot go in an HTTP header", "Use ASCII letters, digits and punctuation only.");
    }
    return new HttpAddress(
        address.group(1), Integer.parseInt(address.group(2)), token == null ? null : token.value());
  }

  /** Whether the user gave the setting in any way. */
  public boolean isGiven(Setting setting) {
    return find(setting) != null;
  }

  private static boolean truth(Given given) {
    return switch (given.value().toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on", "1" -> true;
      case "false", "no", "off", "0" -> false;
      default -> throw given.wrong("is neither true nor false", "Give true or false.");
    };
  }

  private Given require(Setting setting) {
    Given given = find(setting);
    if (given != null) {
      return given;
    }
    String fallback = setting.fallback();
    if (fallback == null) {
      throw new FreshetException(
          ErrorCode.BAD_USAGE,
          "no " + setting.key() + " is given",
          "Give %s %s, set %s, or write `%s:` in freshet.yaml."
              .formatted(setting.flag(), setting.label(), setting.variable(), setting.key()));
    }
    return new Given(fallback, setting.flag());
  }

  private @Nullable Given find(Setting setting) {
    String flag = flags.get(setting);
    if (flag != null) {
      return new Given(flag, setting.flag());
    }
    String variable = environment.get(setting.variable());
    return variable == null || variable.isEmpty()
        ? file.get(setting)
        : new Given(variable, setting.variable());
  }
}
