package io.freshet.postgres.source;

import io.freshet.core.source.Retention;
import io.freshet.postgres.Session;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** How much WAL the slot holds, and what could go wrong with it. */
final class HeldLog {
  private static final String QUERY =
      """
      SELECT held, lost, bound, pg_size_pretty(held) AS pretty_held, pg_size_pretty(bound) AS pretty_bound,
        held > pg_size_bytes(current_setting('max_wal_size')) AS large,
        current_setting('synchronized_standby_slots', true) AS awaited,
        (SELECT string_agg(slot_name, ', ' ORDER BY slot_name) FROM pg_replication_slots
          WHERE slot_type = 'physical' AND NOT temporary AND active) AS standbys
      FROM (SELECT nullif(setting::bigint, -1) * 1024 * 1024 FROM pg_settings
        WHERE name = 'max_slot_wal_keep_size') AS settings (bound),
      LATERAL (
        SELECT coalesce(max(CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn()
            ELSE pg_current_wal_lsn() END - restart_lsn), 0)::bigint AS held,
          bool_or(wal_status = 'lost') AS lost
        FROM pg_replication_slots WHERE slot_name = ? AND database = current_database()) AS slot
      """;

  private HeldLog() {}

  static Retention read(Connection connection, String slot) throws SQLException {
    return Session.query(
            connection,
            QUERY,
            row ->
                new Retention(
                    row.getLong("held"), row.getObject("bound", Long.class), warnings(row, slot)),
            slot)
        .get(0);
  }

  private static List<String> warnings(ResultSet row, String slot) throws SQLException {
    List<String> warnings = new ArrayList<>();
    String holds =
        "The replication slot " + slot + " holds " + row.getString("pretty_held") + " of WAL";
    Long bound = row.getObject("bound", Long.class);
    if (row.getBoolean("lost")) {
      warnings.add(
          "The server has invalidated the replication slot "
              + slot
              + ", so every table must be loaded again. Raise max_slot_wal_keep_size to outlast longer stops.");
    } else if (bound != null && row.getLong("held") > bound / 2) {
      warnings.add(
          holds
              + ", and is lost at "
              + row.getString("pretty_bound")
              + ". Let the pipeline catch up, or raise max_slot_wal_keep_size.");
    } else if (row.getBoolean("large")) {
      warnings.add(
          holds
              + ", which is more than max_wal_size. Let the pipeline catch up, or remove it with freshet destroy.");
    }
    if (bound == null) {
      warnings.add(
          "max_slot_wal_keep_size is not set, so a stopped pipeline can fill the source's disk. Set it to what the disk can spare: ALTER SYSTEM SET max_slot_wal_keep_size = '20GB'; SELECT pg_reload_conf();");
    }
    String standbys = row.getString("standbys");
    if ("".equals(row.getString("awaited")) && standbys != null) {
      warnings.add(
          "Freshet can read ahead of the standbys, and must then load every table again after a failover. Name those that may be promoted: ALTER SYSTEM SET synchronized_standby_slots = '"
              + standbys
              + "'; SELECT pg_reload_conf();");
    }
    return warnings;
  }
}
