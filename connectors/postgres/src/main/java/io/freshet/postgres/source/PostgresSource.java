package io.freshet.postgres.source;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.source.ChangeListener;
import io.freshet.core.source.ChangeStream;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Position;
import io.freshet.core.source.Snapshot;
import io.freshet.core.source.Source;
import io.freshet.postgres.Connections;
import io.freshet.postgres.Session;
import io.freshet.postgres.catalog.PostgresCatalog;
import io.freshet.postgres.catalog.Relations;
import io.freshet.postgres.catalog.Storage;
import io.freshet.postgres.source.debezium.DebeziumStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A PostgreSQL database whose changes one pipeline captures, under a slot and a publication. */
public final class PostgresSource implements Source {
  private static final Logger LOG = LoggerFactory.getLogger(PostgresSource.class);

  /** Leaves room, in an identifier's 63 bytes, for the suffix of a temporary slot. */
  private static final Pattern NAME = Pattern.compile("[a-z][a-z0-9_]{0,49}");

  private final DatabaseUrl url;
  private final String name;
  private final Connections connections;
  private final PostgresCatalog catalog;
  private final Session session;
  private final Publication publication;
  private final Slot slot;

  private final Set<Connection> creatingSlots = ConcurrentHashMap.newKeySet();
  private final Set<SnapshotCut> cuts = ConcurrentHashMap.newKeySet();
  private final Set<DebeziumStream> streams = ConcurrentHashMap.newKeySet();

  /** The tables that were last checked or published; null before either. */
  private volatile @Nullable List<Long> wanted;

  private volatile boolean cancelled;

  // What abandon undoes.
  private final Set<Long> addedTables = ConcurrentHashMap.newKeySet();
  private volatile boolean createdPublication;
  private volatile boolean createdSlot;

  public PostgresSource(DatabaseUrl url, String pipelineName) {
    if (!NAME.matcher(pipelineName).matches()) {
      throw new FreshetException(
          ErrorCode.BAD_SETTING,
          "\"" + pipelineName + "\" cannot name a replication slot",
          "Give --name up to 50 lower-case letters, digits and underscores, a letter first.");
    }
    this.url = url;
    name = pipelineName;
    connections = new Connections(url, Connections.Role.SOURCE, name);
    catalog = new PostgresCatalog(connections);
    // The application's statements queue behind a lock that we wait for, so we do not wait long.
    session =
        new Session(
            connections,
            "SET lock_timeout = '2s'; SET synchronous_commit = local;"
                + " SET default_transaction_read_only = off");
    publication = new Publication(name);
    slot = new Slot(name);
  }

  @Override
  public Catalog catalog() {
    return catalog;
  }

  @Override
  public void check(List<Table> tables, boolean mayAlter) {
    wanted = tables.stream().map(Relations::oid).toList();
    boolean streaming = streams.stream().anyMatch(DebeziumStream::isRunning);
    session.run(
        "check the settings",
        connection -> {
          if (!streaming) {
            slot.awaitIdle(connection);
          }
          // A new pipeline also needs room for the temporary slot of a later load.
          boolean held = slot.read(connection).isPresent();
          Checks checks = new Checks(connection, connections);
          checks.server(held ? 0 : 2, streaming ? 0 : held ? 1 : 2);
          List<Candidate> candidates = Candidate.survey(connection, tables);
          checks.privileges(candidates, publication.read(connection), mayAlter);
          checks.tables(candidates, mayAlter);
        });
  }

  @Override
  public Map<TableName, String> publish(List<Table> tables, boolean mayAlter) {
    wanted = tables.stream().map(Relations::oid).toList();
    Map<TableName, String> leftOut = new LinkedHashMap<>();
    session.run(
        "publish the tables",
        connection -> {
          Set<Long> members = new HashSet<>();
          for (Candidate table : Candidate.survey(connection, tables)) {
            Candidate.Obstacle obstacle = table.obstacle();
            if (obstacle != null) {
              leftOut.put(table.name(), obstacle.message() + ". " + obstacle.fix());
            } else if (!mayAlter && !table.lacking().isEmpty()) {
              leftOut.put(table.name(), String.join("\n", table.alterations()));
            } else {
              // Each commits by itself: holding one table while waiting for the next could
              // deadlock.
              for (String alteration : table.alterations()) {
                LOG.info("Running on the source: {}", alteration);
                Session.execute(connection, alteration);
              }
              members.add(table.root().oid());
            }
          }
          Publication.State before = publication.read(connection);
          publication.set(connection, members);
          createdPublication |= !before.exists();
          members.stream()
              .filter(oid -> !before.members().containsKey(oid))
              .forEach(addedTables::add);
        });
    return leftOut;
  }

  @Override
  public Set<TableName> unpublishable(List<Table> tables) {
    return session.call(
        "inspect the tables",
        connection ->
            Candidate.survey(connection, tables).stream()
                .filter(table -> table.obstacle() != null || !table.lacking().isEmpty())
                .map(Candidate::name)
                .collect(Collectors.toSet()));
  }

  @Override
  public boolean canResume(String pipelineId, Position position) {
    return session.call(
        "inspect the replication slot",
        connection -> {
          Publication.State state = publication.read(connection);
          return state.pipelineId().equals(pipelineId)
              && !state.hasGap(Objects.requireNonNullElse(wanted, state.recorded().keySet()))
              && slot.continuesFrom(connection, position);
        });
  }

  @Override
  public Set<TableName> interrupted(List<Table> published) {
    return Set.of();
  }

  @Override
  public Cut begin(String pipelineId) {
    streams.forEach(DebeziumStream::close);
    // The id is recorded last, so that no crash leaves it on a slot that is not this one.
    session.run(
        "remove the old replication slot",
        connection -> {
          slot.awaitIdle(connection);
          publication.assign(connection, "");
          slot.drop(connection);
        });
    createdSlot = true;
    SnapshotCut cut = snapshot(name, false);
    try {
      session.run("record the pipeline", connection -> publication.assign(connection, pipelineId));
      return cut;
    } catch (RuntimeException e) {
      cut.close();
      throw e;
    }
  }

  @Override
  public Cut cut() {
    return snapshot(name + "_cut_" + UUID.randomUUID().toString().substring(0, 8), true);
  }

  @Override
  public ChangeStream stream(Position after, List<Table> tables, ChangeListener listener) {
    DebeziumStream.Guard guard =
        new DebeziumStream.Guard() {
          @Override
          public void beforeReading() {
            session.run("wait for the replication slot", slot::awaitIdle);
            onceReading();
          }

          @Override
          public void onceReading() {
            session.run(
                "inspect the replication slot",
                connection -> requireUnbroken(slot.continuesFrom(connection, after)));
          }

          @Override
          public void whileReading() {
            session.run(
                "inspect the publication",
                connection -> {
                  requireUnbroken(publication.isUnbroken(connection));
                  requireWritable(connection);
                });
          }
        };
    streams.removeIf(stream -> !stream.isRunning());
    DebeziumStream stream = DebeziumStream.start(url, name, after, tables, listener, guard);
    streams.add(stream);
    return stream;
  }

  @Override
  public Position mark() {
    return session.call(
        "write a mark to the log",
        connection -> {
          long place =
              Session.query(
                      connection,
                      "SELECT (pg_logical_emit_message(true, ?, 'mark') - '0/0')::bigint",
                      row -> row.getLong(1),
                      name)
                  .get(0);
          // Nobody is told that the views are up to date when changes before the mark are missing.
          requireUnbroken(publication.isUnbroken(connection));
          return new Position(place, "");
        });
  }

  @Override
  public void cancel() {
    cancelled = true;
    stopCreatingSlots();
  }

  @Override
  public void abandon() {
    stopReading();
    if (!createdSlot && !createdPublication && addedTables.isEmpty()) {
      return;
    }
    session.run(
        "remove the replication slot and the publication",
        connection -> {
          if (createdSlot) {
            slot.drop(connection);
            createdSlot = false;
          }
          Publication.State state = publication.read(connection);
          if (createdPublication) {
            publication.drop(connection);
            createdPublication = false;
          } else if (state.exists()) {
            Set<Long> members = new HashSet<>(state.members().keySet());
            members.removeAll(addedTables);
            publication.set(connection, members);
          }
          addedTables.clear();
        });
  }

  @Override
  public List<FreshetException> diagnose(List<Table> tables, boolean mayAlter) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Snapshot snapshot() {
    throw new UnsupportedOperationException();
  }

  @Override
  public List<String> destroy() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {
    stopReading();
    session.close();
    catalog.close();
  }

  private SnapshotCut snapshot(String slotName, boolean temporary) {
    Connection replication = connections.open(Connections.REPLICATION);
    creatingSlots.add(replication);
    try (replication) {
      if (cancelled) {
        throw new CancellationException("the creation of a slot was cancelled");
      }
      SnapshotCut cut = SnapshotCut.create(connections, catalog, replication, slotName, temporary);
      cuts.removeIf(SnapshotCut::isClosed);
      cuts.add(cut);
      return cut;
    } catch (SQLException e) {
      if ("42710".equals(e.getSQLState())) {
        // Another instance was quicker, and the slot is not ours to remove.
        createdSlot = false;
        createdPublication = false;
        addedTables.clear();
      }
      FreshetException fault = connections.translate("create the replication slot " + slotName, e);
      throw "53400".equals(e.getSQLState())
          ? new RetriableException(
              ErrorCode.SOURCE_MISCONFIGURED,
              fault.getMessage(),
              "Drop a slot that nothing uses, or raise max_replication_slots and restart PostgreSQL.",
              e)
          : fault;
    } finally {
      creatingSlots.remove(replication);
    }
  }

  private void stopReading() {
    stopCreatingSlots();
    streams.forEach(DebeziumStream::close);
    cuts.forEach(SnapshotCut::close);
  }

  private void stopCreatingSlots() {
    for (Connection replication : creatingSlots) {
      try {
        // Left alone, the server would wait for open transactions, and keep the slot till then.
        replication.unwrap(PGConnection.class).cancelQuery();
      } catch (SQLException e) {
        LOG.debug("The creation of a slot could not be cancelled", e);
      }
      Connections.discard(replication);
    }
  }

  /** The table's description need not have changed, so the stream ends for it to be unpublished. */
  private void requireWritable(Connection connection) throws SQLException {
    Optional<Storage> part = publication.unwritableMember(connection);
    if (part.isPresent()) {
      throw new RetriableException(
          ErrorCode.REPLICA_IDENTITY_NEEDED,
          part.get().sql() + " has lost its replica identity",
          "ALTER TABLE " + part.get().sql() + " REPLICA IDENTITY FULL;",
          null);
    }
  }

  private void requireUnbroken(boolean unbroken) {
    if (!unbroken) {
      throw new RetriableException(
          ErrorCode.SOURCE_FAILED,
          "the log has a gap: the slot or publication "
              + name
              + " was dropped, altered or advanced",
          "Leave both to Freshet, which now loads the tables again.",
          null);
    }
  }
}
