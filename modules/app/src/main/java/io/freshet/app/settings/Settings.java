package io.freshet.app.settings;

import io.freshet.core.connector.Connector;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.source.CapturePath;
import io.freshet.core.value.Dialect;
import io.freshet.pipeline.KafkaSettings;
import io.freshet.pipeline.PipelineSettings;
import io.freshet.pipeline.peers.Role;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The settings of one command, each checked as it is asked for. */
public final class Settings {
  private static final Logger LOG = LoggerFactory.getLogger(Settings.class);

  private static final List<Path> USUAL_FILES =
      List.of(Path.of("freshet.yaml"), Path.of("freshet.yml"));
  private static final int MAX_PARTITIONS = 64;
  private static final int MAX_REFRESHES = 64;
  private static final int MAX_TARGETS = 16;
  private static final int MAX_COPIES = 9;
  private static final int MAX_LOAD_RATE = 999_999_999;
  private static final long LEAST_MEMORY = 128L << 20;

  /** A server counts its timeout in 31 bits of milliseconds. */
  private static final Duration MAX_REFRESH_TIMEOUT = Duration.ofHours(500);

  private static final int MAX_PORT = 65_535;
  private static final Pattern NAME = Pattern.compile("[a-z][a-z0-9_]{0,39}");
  private static final Pattern ADDRESS =
      Pattern.compile("([A-Za-z0-9.-]+|\\[[0-9A-Fa-f:.]+]):(\\d{1,5})");

  private final Layers layers;
  private final SettingsFile file;

  /** Reads the named file or, if there is one in the working directory, {@code freshet.yaml}. */
  public Settings(
      Map<Setting, List<String>> flags, Map<String, String> environment, @Nullable Path config) {
    Path path =
        config != null
            ? config
            : USUAL_FILES.stream().filter(Files::exists).findFirst().orElse(null);
    this.file = new SettingsFile(path == null ? USUAL_FILES.get(0) : path, environment);
    this.layers = new Layers(flags, environment, file);
    if (path != null) {
      file.read();
    }
  }

  public PipelineSettings pipeline() {
    DatabaseUrl source = source();
    KafkaSettings kafka = kafka();
    if (kafka.address() == null && file.hasKafkaProperties()) {
      LOG.warn(
          "The properties under kafka: are not used, since neither --kafka nor bootstrap.servers names a cluster.");
    }
    return new PipelineSettings(
        name(),
        source,
        capture(),
        targets(),
        replicated(),
        excluded(),
        kafka,
        dataDirectory(),
        roles(),
        partitions(),
        count(Setting.STANDBYS, "standbys", 0, MAX_COPIES),
        prepareSource(),
        stopsAtGap(),
        bounds());
  }

  public List<String> replicated() {
    return layers.findAll(Setting.REPLICATE).stream().map(Given::value).toList();
  }

  public List<String> excluded() {
    return layers.findAll(Setting.EXCLUDE_COLUMNS).stream().map(Given::value).toList();
  }

  /** That of the source's queries. */
  public Dialect dialect() {
    return Connector.serving(source()).dialect();
  }

  public DatabaseUrl source() {
    return new DatabaseUrl(layers.require(Setting.SOURCE).value());
  }

  /**
   * The clients' properties are meant for the user's cluster, and could lock us out of our own
   * broker.
   */
  public KafkaSettings kafka() {
    Given address = layers.find(Setting.KAFKA);
    return address == null
        ? new KafkaSettings(null, Map.of(), null, file.topicProperties())
        : new KafkaSettings(
            address.value(),
            file.kafkaProperties(),
            isGiven(Setting.REPLICATION_FACTOR)
                ? count(Setting.REPLICATION_FACTOR, "replicas", 1, MAX_COPIES)
                : null,
            file.topicProperties());
  }

  public boolean prepareSource() {
    return truth(layers.require(Setting.PREPARE_SOURCE));
  }

  public String name() {
    Given name = layers.require(Setting.NAME);
    if (!NAME.matcher(name.value()).matches()) {
      throw name.wrong(
          "cannot name a slot and topics",
          "Give up to 40 lower-case letters, digits and underscores, a letter first.");
    }
    return name.value();
  }

  public int partitions() {
    return count(Setting.PARTITIONS, "partitions", 1, MAX_PARTITIONS);
  }

  public PipelineSettings.Bounds bounds() {
    Given timeout = layers.require(Setting.REFRESH_TIMEOUT);
    Given size = layers.require(Setting.MAX_LOG_SIZE);
    Given memory = layers.require(Setting.MEMORY);
    return new PipelineSettings.Bounds(
        count(Setting.MAX_REFRESHES, "refreshes", 1, MAX_REFRESHES),
        Amounts.time(timeout.value())
            .filter(time -> !time.isZero() && time.compareTo(MAX_REFRESH_TIMEOUT) <= 0)
            .orElseThrow(
                () ->
                    timeout.wrong(
                        "is not a time from 1ms to " + MAX_REFRESH_TIMEOUT.toHours() + "h",
                        "Give one such as 90s, 5m or 1h.")),
        Amounts.bytes(size.value())
            .filter(bytes -> bytes > 0)
            .orElseThrow(() -> size.wrong("is not a size", "Give one such as 512MiB or 10GiB.")),
        Amounts.bytes(memory.value())
            .filter(bytes -> bytes >= LEAST_MEMORY)
            .orElseThrow(
                () ->
                    memory.wrong(
                        "is not a size of 128MiB or more", "Give one such as 512MiB or 4GiB.")),
        isGiven(Setting.LOAD_RATE) ? count(Setting.LOAD_RATE, "rows", 1, MAX_LOAD_RATE) : 0);
  }

  public HttpAddress http() {
    Given given = layers.require(Setting.HTTP);
    Matcher address = ADDRESS.matcher(given.value());
    if (!address.matches() || Integer.parseInt(address.group(2)) > MAX_PORT) {
      throw given.wrong("is not an address", "Give a host and a port, such as 127.0.0.1:7710.");
    }
    Given token = layers.find(Setting.HTTP_TOKEN);
    if (token != null && !token.value().matches("\\p{Graph}+")) {
      throw token.wrong(
          "cannot go in an HTTP header", "Use ASCII letters, digits and punctuation only.");
    }
    return new HttpAddress(
        address.group(1), Integer.parseInt(address.group(2)), token == null ? null : token.value());
  }

  public boolean logsJson() {
    return isSecondOf(Setting.LOG_FORMAT, "text", "json");
  }

  /** Whether the user gave the setting in any way. */
  public boolean isGiven(Setting setting) {
    return layers.find(setting) != null;
  }

  private int count(Setting setting, String things, int least, int most) {
    Given given = layers.require(setting);
    int count = given.value().matches("\\d{1,9}") ? Integer.parseInt(given.value()) : -1;
    if (count < least || count > most) {
      throw given.wrong(
          "is not a number of " + things, "Give a number from " + least + " to " + most + ".");
    }
    return count;
  }

  public Path dataDirectory() {
    Given given = layers.require(Setting.DATA_DIR);
    String path = given.value();
    try {
      if (!path.isBlank()) {
        // No shell has expanded it in a file, or after an equals sign.
        return path.startsWith("~/")
            ? Path.of(System.getProperty("user.home"), path.substring(2))
            : Path.of(path);
      }
    } catch (InvalidPathException e) {
      throw given.wrong(
          "has a character that no path can have here",
          "Give another directory, or use a UTF-8 locale.");
    }
    throw given.wrong("is not a path", "Give a directory, such as freshet-data.");
  }

  public List<DatabaseUrl> targets() {
    List<Given> targets = layers.findAll(Setting.TARGET);
    if (targets.size() > MAX_TARGETS) {
      throw targets
          .get(MAX_TARGETS)
          .wrong(
              "names more than " + MAX_TARGETS + " targets",
              "Divide them among pipelines, each with its own --name.");
    }
    return targets.isEmpty()
        ? List.of(source())
        : targets.stream().map(target -> new DatabaseUrl(target.value())).toList();
  }

  public Set<Role> roles() {
    Set<Role> roles = EnumSet.noneOf(Role.class);
    List<Given> all = layers.findAll(Setting.ROLE);
    for (Given given : all) {
      for (String word : given.value().split(",", -1)) {
        roles.add(
            Stream.of(Role.values())
                .filter(role -> role.label().equalsIgnoreCase(word.strip()))
                .findAny()
                .orElseThrow(
                    () ->
                        given.wrong(
                            "names a role other than capture, compute and sink",
                            "Give one or more of these, with commas between.")));
      }
    }
    if (all.isEmpty()) {
      return EnumSet.allOf(Role.class);
    }
    if (roles.size() < Role.values().length && !isGiven(Setting.KAFKA)) {
      throw all.get(0)
          .wrong(
              "leaves out a role, but no other process can reach the embedded broker",
              "Give every process the same cluster with --kafka.");
    }
    return roles;
  }

  private CapturePath capture() {
    return isSecondOf(Setting.CAPTURE, "debezium", "direct")
        ? CapturePath.DIRECT
        : CapturePath.DEBEZIUM;
  }

  private boolean stopsAtGap() {
    return isSecondOf(Setting.ON_GAP, "reload", "stop");
  }

  /** For a setting that is one of two words. */
  private boolean isSecondOf(Setting setting, String first, String second) {
    Given given = layers.require(setting);
    String word = given.value().toLowerCase(Locale.ROOT);
    if (!word.equals(first) && !word.equals(second)) {
      throw given.wrong("is neither " + first + " nor " + second, "Give one of these.");
    }
    return word.equals(second);
  }

  private static boolean truth(Given given) {
    return switch (given.value().toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on", "1" -> true;
      case "false", "no", "off", "0" -> false;
      default -> throw given.wrong("is neither true nor false", "Give true or false.");
    };
  }
}
