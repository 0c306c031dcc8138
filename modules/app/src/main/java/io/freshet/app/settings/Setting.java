package io.freshet.app.settings;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Each setting is a flag, an environment variable and a key of the settings file. */
public enum Setting {
  SOURCE(
      "URL",
      null,
      "The database whose changes are captured:%npostgresql://user:password@host:port/database, or mysql://, mariadb://"),
  CAPTURE(
      "PATH", "debezium", "What reads the source's log: debezium, or for PostgreSQL also direct."),
  TARGET(
      "URL",
      null,
      "A database that holds the views' tables: as the source, or duckdb:FILE or sqlite:FILE. May repeat. Default: the source."),
  REPLICATE("PATTERN", null, "Tables to copy as they are, such as public.*. May repeat."),
  EXCLUDE_COLUMNS(
      "PATTERN", null, "Columns to keep out of Kafka, such as users.password. May repeat."),
  KAFKA("HOST:PORT", null, "Your Kafka cluster. Default: a broker inside this process."),
  REPLICATION_FACTOR(
      "N",
      null,
      "The replicas of each topic in your cluster. Default: 3, or as many as it has brokers."),
  DATA_DIR("DIR", "freshet-data", "Where RocksDB and the embedded broker keep their files."),
  NAME("NAME", "freshet", "The prefix of the slot, the publication and the topics."),
  PARTITIONS("N", "1", "The number of parallel tasks of the topology, from 1 to 64."),
  ROLE("ROLES", "capture,compute,sink", "What this process does. Fewer need --kafka."),
  STANDBYS("N", "0", "How many further compute processes keep each task's state warm."),
  MEMORY("SIZE", "512MiB", "What RocksDB and the buffers of rows may take together."),
  LOAD_RATE(
      "N", null, "How many rows a second a load may read from the source. Default: any number."),
  ON_GAP("ACTION", "reload", "What to do when changes have been lost: reload or stop."),
  PREPARE_SOURCE(
      null,
      "false",
      "Run the ALTER TABLE ... REPLICA IDENTITY FULL that tables without a key need."),
  MAX_REFRESHES("N", "4", "How many complete refreshes may run on the source at once."),
  REFRESH_TIMEOUT("TIME", "1h", "How long one query of a complete refresh may run."),
  MAX_LOG_SIZE(
      "SIZE", "10GiB", "How much a log may grow while a reader stands still, before it is let go."),
  HTTP("HOST:PORT", "127.0.0.1:7710", "The address of the dashboard, the API and the metrics."),
  HTTP_TOKEN(
      "TOKEN",
      null,
      "What callers of the API must present. Required unless --http is on loopback."),
  LOG_FORMAT(
      "FORMAT",
      "text",
      "How the log is written to standard error: text, or json for one object a line.");

  private final @Nullable String label;
  private final @Nullable String fallback;
  private final String description;

  Setting(@Nullable String label, @Nullable String fallback, String description) {
    this.label = label;
    this.fallback = fallback;
    this.description = description;
  }

  /** The key in the settings file, where a hyphen may stand for the underscore. */
  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }

  public String flag() {
    return "--" + key().replace('_', '-');
  }

  public String variable() {
    return "FRESHET_" + name();
  }

  /** What the flag's value is called; null if it takes none. */
  public @Nullable String label() {
    return label;
  }

  public String help() {
    return fallback == null || label == null
        ? description
        : description + " Default: " + fallback + ".";
  }

  /** Its value if none is given; null if it has none. */
  public @Nullable String fallback() {
    return fallback;
  }
}
