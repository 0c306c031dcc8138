package io.freshet.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;

/**
 * Says on whose behalf a session works, by a shared advisory lock. Every role can see such a lock,
 * nothing waits for it, it ends with the session, and unlike an application name it is not the
 * user's to set.
 *
 * @param subject stands for what is claimed
 * @param holder stands for who claims it
 */
public record Claim(int subject, int holder) {
  private static final String RIVALS =
      """
      SELECT %s FROM pg_locks l LEFT JOIN pg_stat_activity a USING (pid)
      WHERE locktype = 'advisory' AND mode = 'ShareLock' AND objsubid = 2
        AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database())
        AND classid = ?::oid AND objid <> ?::oid
      """;

  public static Claim of(String subject, String holder) {
    return new Claim(number(subject), number(holder));
  }

  public void take(Connection connection) throws SQLException {
    Session.execute(
        connection, "SELECT pg_advisory_lock_shared(%s, %s)".formatted(subject, holder));
  }

  /** The server's processes that hold the subject for others, and were at work not long ago. */
  public List<Integer> livelyRivals(Connection connection) throws SQLException {
    return Session.query(
        connection,
        RIVALS.formatted("pid") + "AND (state_change < now() - interval '10 seconds') IS NOT TRUE",
        row -> row.getInt(1),
        subject,
        holder);
  }

  /** Ends the sessions that hold the subject for others, and waits a little for each to go. */
  public void endRivals(Connection connection) throws SQLException {
    Session.query(
        connection,
        RIVALS.formatted("pg_terminate_backend(pid, 5000)"),
        row -> true,
        subject,
        holder);
  }

  private static int number(String text) {
    return (int)
        (UUID.nameUUIDFromBytes(("freshet " + text).getBytes(UTF_8)).getMostSignificantBits()
            >>> 33);
  }
}
