package io.freshet.postgres.source;

import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.RetriableException;
import io.freshet.core.source.Position;
import io.freshet.postgres.Claim;
import io.freshet.postgres.Connections;
import io.freshet.postgres.Session;
import io.freshet.postgres.catalog.Listing;
import io.freshet.postgres.catalog.Relations;
import io.freshet.postgres.source.stream.LogStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Knows whether the log that the server holds is the pipeline's, with no change missing. */
final class Continuity {
  /** A commit message has its time in the 8 bytes after its kind, its flags and two places. */
  private static final String HAS_COMMIT =
      """
      SELECT FROM (VALUES ('0/0'::pg_lsn + ?::numeric)) AS wanted (place),
        pg_logical_slot_peek_binary_changes(?, place, NULL,
          'proto_version', '1', 'publication_names', ?, 'messages', 'true')
      WHERE lsn = place AND substr(data, 1, 1) = 'C' AND substr(data, 19, 8) = int8send(?)
      """;

  private record Proof(Position position, long boot) {}

  private final Connections connections;
  private final Session session;
  private final Slot slot;
  private final Publication publication;

  /** The pipeline that began or resumed through this object; null before either. */
  private volatile @Nullable String pipeline;

  /** The tables of the last stream, until the next are published. */
  private volatile List<Table> streamed = List.of();

  /** The tables whose gaps {@link #interrupted} has told of, until the next are published. */
  private final Set<Long> knownGaps = ConcurrentHashMap.newKeySet();

  private volatile @Nullable Proof proof;

  Continuity(Connections connections, Session session, Slot slot, Publication publication) {
    this.connections = connections;
    this.session = session;
    this.slot = slot;
    this.publication = publication;
  }

  String tag() {
    return Origin.tag(pipeline);
  }

  void begun(String pipelineId) {
    pipeline = pipelineId;
  }

  void published() {
    streamed = List.of();
    knownGaps.clear();
  }

  boolean canResume(Connection connection, String pipelineId, Position position)
      throws SQLException {
    if (Session.query(connection, "SELECT pg_is_in_recovery()", row -> row.getBoolean(1)).get(0)) {
      // It may be about to be promoted, and only then is there an answer.
      throw new RetriableException(
          ErrorCode.SOURCE_MISCONFIGURED,
          connections + " is a standby",
          "Promote it, or name the primary.",
          null);
    }
    Publication.State state = publication.read(connection);
    String tag = Origin.tag(pipelineId);
    boolean ours =
        state.foreign()
            ? Origin.of(position).filter(origin -> origin.pipeline().equals(tag)).isPresent()
            : state.pipelineId().equals(pipelineId);
    if (ours) {
      pipeline = pipelineId;
    }
    return ours && (state.foreign() || state.complete()) && goesOn(connection, position);
  }

  Set<TableName> interrupted(Connection connection, List<Table> published) throws SQLException {
    Publication.State state = publication.read(connection);
    Map<Long, Listing> listings = listings(connection, published);
    Set<TableName> broken = new HashSet<>();
    for (Table table : published) {
      long oid = Relations.oid(table);
      if (!(state.foreign() ? isListed(table, listings.get(oid)) : state.carries(oid))) {
        knownGaps.add(oid);
        broken.add(table.name());
      }
    }
    return broken;
  }

  /**
   * Whether the recorded pipeline will know of every gap once these are the members. Publishing a
   * table again erases the trace of its gap, and another pipeline cannot know that we took one out.
   */
  boolean hidesNoGap(Publication.State state, Set<Long> members) {
    boolean ours = state.pipelineId().equals(pipeline);
    return state.recorded().keySet().stream()
        .allMatch(
            table ->
                members.contains(table) ? state.carries(table) || knownGaps.contains(table) : ours);
  }

  /** Nobody is told that the views are up to date when changes before the mark are missing. */
  Position mark(Connection connection) throws SQLException {
    long place =
        Session.query(
                connection,
                "SELECT (pg_logical_emit_message(true, ?, 'mark') - '0/0')::bigint",
                row -> row.getLong(1),
                publication.name())
            .get(0);
    requirePublished(connection, streamed);
    return Origin.read(connection, publication.name(), tag()).at(place);
  }

  /**
   * The checks for a stream.
   *
   * @param reader the claim for its session, given the pipeline's tag
   */
  LogStream.Guard guard(Position after, List<Table> tables, Function<String, Claim> reader) {
    streamed = tables;
    String tag = pipeline == null ? Origin.of(after).map(Origin::pipeline).orElse("") : tag();
    return new LogStream.Guard() {
      private volatile @Nullable Origin origin;

      @Override
      public void beforeReading() {
        session.run("wait for the replication slot", slot::awaitIdle);
        onceReading();
      }

      @Override
      public Origin connected(Connection replication) throws SQLException {
        slot.readThrough(Session.process(replication));
        reader.apply(tag).take(replication);
        Origin read = Origin.read(replication, publication.name(), tag);
        origin = read;
        return read;
      }

      @Override
      public void onceReading() {
        session.run(
            "inspect the replication slot",
            connection -> {
              requireSameOrigin(connection);
              requireUnbroken(goesOn(connection, after));
            });
        whileReading();
      }

      @Override
      public void whileReading() {
        session.run(
            "inspect the publication",
            connection -> {
              requireSameOrigin(connection);
              requirePublished(connection, tables);
            });
      }

      /** What is checked on one session says nothing of a stream from another server. */
      private void requireSameOrigin(Connection connection) throws SQLException {
        Origin read = origin;
        requireUnbroken(
            read == null || read.equals(Origin.read(connection, publication.name(), tag)));
      }
    };
  }

  private boolean goesOn(Connection connection, Position position) throws SQLException {
    Origin then = Origin.of(position).orElse(null);
    Origin now = Origin.read(connection, publication.name(), "");
    Slot.State held = slot.read(connection).orElse(null);
    if (then == null
        || held == null
        || then.publication() != now.publication()
        || !held.continuesFrom(position)) {
      return false;
    }
    Proof wanted = new Proof(position, now.boot());
    if (then.boot() == now.boot() || held.confirmed() == position.order() || wanted.equals(proof)) {
      return true;
    }
    slot.awaitIdle(connection);
    if (!hasCommit(position)) {
      return false;
    }
    proof = wanted;
    return true;
  }

  /** Whether the log has the very commit that we last read, and so all that came before it. */
  private boolean hasCommit(Position position) throws SQLException {
    String name = publication.name();
    // This may take as long as decoding a large transaction, for which the session has no patience.
    try (Connection patient = connections.open(Map.of("preferQueryMode", "extended"))) {
      return !Session.query(
              patient,
              HAS_COMMIT,
              row -> true,
              position.order(),
              name,
              Connections.quoteIdentifier(name),
              Origin.commitTime(position))
          .isEmpty();
    }
  }

  /** Requires that the log is held for our pipeline, with every change of these tables. */
  private void requirePublished(Connection connection, List<Table> tables) throws SQLException {
    Publication.State state = publication.read(connection);
    if (state.foreign()) {
      Map<Long, Listing> listings = listings(connection, tables);
      requireUnbroken(
          tables.stream()
              .filter(table -> listings.containsKey(Relations.oid(table)))
              .allMatch(table -> isListed(table, listings.get(Relations.oid(table)))));
      return;
    }
    String ours = pipeline;
    requireUnbroken(
        (ours == null ? !state.pipelineId().isEmpty() : ours.equals(state.pipelineId()))
            && publication.isUnbroken(connection, state, numbers(tables)));
  }

  private Map<Long, Listing> listings(Connection connection, List<Table> tables)
      throws SQLException {
    return Listing.read(connection, publication.name(), numbers(tables));
  }

  /** One that was described before it was listed has another version now, which tells of that. */
  private static boolean isListed(Table table, @Nullable Listing now) {
    String stamp = Relations.listingStamp(table);
    return now != null && now.fault() == null && (stamp.isEmpty() || stamp.equals(now.stamp()));
  }

  private static List<Long> numbers(List<Table> tables) {
    return tables.stream().map(Relations::oid).toList();
  }

  private void requireUnbroken(boolean unbroken) {
    if (!unbroken) {
      throw new RetriableException(
          ErrorCode.SOURCE_FAILED,
          "the log has a gap: the slot or publication "
              + publication.name()
              + " was dropped, altered or advanced, or the server was replaced",
          "Leave both to Freshet, which now loads again what the log lacks.",
          null);
    }
  }
}
