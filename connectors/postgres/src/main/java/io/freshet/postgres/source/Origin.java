package io.freshet.postgres.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.source.Position;
import io.freshet.core.value.Timestamps;
import io.freshet.postgres.Session;
import io.freshet.postgres.source.stream.LogStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Whose log a position is in. A place alone does not say: after a failover or a restore, a server
 * writes other transactions at places that we have already read.
 *
 * @param boot when the server started, within one run of which the log never forks
 * @param publication the publication's number, or 0
 * @param pipeline the pipeline's {@link #tag}
 */
record Origin(long boot, long publication, String pipeline) implements LogStream.Positions {
  private static final Pattern TOKEN = Pattern.compile("1 (\\d+) (\\d+) (\\S*) (-?\\d+)");

  static Origin read(Connection connection, String publication, String tag) throws SQLException {
    return Session.query(
            connection,
            """
            SELECT (extract(epoch FROM pg_postmaster_start_time()) * 1000000)::bigint,
              (SELECT oid FROM pg_publication WHERE pubname = ?)
            """,
            row -> new Origin(row.getLong(1), row.getLong(2), tag),
            publication)
        .get(0);
  }

  /** Empty if the position is not one of ours. */
  static Optional<Origin> of(Position position) {
    Matcher token = TOKEN.matcher(position.token());
    return token.matches()
        ? Optional.of(
            new Origin(
                Long.parseLong(token.group(1)), Long.parseLong(token.group(2)), token.group(3)))
        : Optional.empty();
  }

  /** When the transaction that ends at one of our positions committed, as the log has it; or 0. */
  static long commitTime(Position position) {
    return Long.parseLong(position.token().substring(position.token().lastIndexOf(' ') + 1));
  }

  /** A short word for a pipeline's id; empty for none. */
  static String tag(@Nullable String pipelineId) {
    return pipelineId == null
        ? ""
        : Long.toHexString(
            UUID.nameUUIDFromBytes(pipelineId.getBytes(UTF_8)).getMostSignificantBits());
  }

  @Override
  public Position ofCommit(long end, Instant time) {
    return position(end, Timestamps.of(time));
  }

  /** A place where no commit is known to end. */
  Position at(long place) {
    return position(place, 0);
  }

  private Position position(long place, long commitTime) {
    return new Position(place, "1 " + boot + " " + publication + " " + pipeline + " " + commitTime);
  }
}
