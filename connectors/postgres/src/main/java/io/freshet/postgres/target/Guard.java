package io.freshet.postgres.target;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/**
 * A query that finds out whether a table is still ours and as we left it. It can follow others in a
 * round trip.
 *
 * @param subject what comes between "the table of view v" and what is wrong
 */
record Guard(String subject, List<Object> parameters) {
  /**
   * Gives no row unless the table is ours. Else: whether its columns are as we left them, and
   * whether it has a unique index or an exclusion that two rows with different keys can break.
   */
  static final String QUERY =
      """
      SELECT columns = %s,
        EXISTS (SELECT FROM pg_index i,
            LATERAL (SELECT ARRAY(SELECT attname::text FROM pg_attribute
              WHERE attrelid = indrelid AND attnum = ANY (indkey[0:indnkeyatts - 1]))) AS key (names)
          WHERE indrelid = relation
            AND (indisexclusion OR (indisunique AND NOT ? <@ names AND '%s' <> ALL (names))))
      FROM _freshet.tables
      WHERE schema_name = ? AND name = ? AND pipeline = ? AND relation = to_regclass(?)
      """
          .formatted(Ownership.COLUMNS, RowLayout.HASH_COLUMN);

  /** As {@link #read}, in a round trip of its own. */
  boolean check(TargetSession session) throws SQLException {
    try (PreparedStatement statement = session.prepare(QUERY, parameters)) {
      return read(statement.executeQuery());
    }
  }

  /**
   * Refuses a table that was tampered with. Returns whether rows with different keys can collide.
   */
  boolean read(ResultSet answer) throws SQLException {
    if (!answer.next()) {
      throw Refusal.tampered(subject + "was dropped, renamed or replaced");
    }
    if (!answer.getBoolean(1)) {
      throw Refusal.tampered(subject + "was altered: its columns are no longer the view's");
    }
    return answer.getBoolean(2);
  }
}
