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
import io.freshet.core.source.Retention;
import io.freshet.core.source.Snapshot;
import io.freshet.core.source.Source;
import io.freshet.postgres.Connections;
import io.freshet.postgres.Session;
import io.freshet.postgres.catalog.PostgresCatalog;
import io.freshet.postgres.catalog.Relations;
import io.freshet.postgres.source.debezium.DebeziumStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A PostgreSQL database whose changes one pipeline captures, under a slot and a publication. */
public final class PostgresSource implements Source {
  private static final Logger LOG = LoggerFactory.getLogger(PostgresSource.class);

  /** Leaves room, in an identifier's 63 bytes, for the suffix of a temporary slot. */
  private static final Pattern NAME = Pattern.compile("[a-z][a-z0-9_]{0,39}");

  /** The application's statements queue behind a lock that we wait for, so we do not wait long. */
  private static final String SETUP =
      "SET lock_timeout = '2s'; SET synchronous_commit = local;"
          + " SET default_transaction_read_only = off";

  private final DatabaseUrl url;
  private final String name;
  private final Connections connections;
  private final PostgresCatalog catalog;
  private final Session session;
  private final Publication publication;
  private final Slot slot;
  private final Snapshots snapshots;
  private final WriteGuard writeGuard;

  private final Set<DebeziumStream> streams = ConcurrentHashMap.newKeySet();

  /** The pipeline that began or resumed through this object; null before either. */
  private volatile @Nullable String pipeline;

  /** The tables of the last stream, until the next are published. */
  private volatile List<Long> streamed = List.of();

  /** The tables whose gaps {@link #interrupted} has told of, until the next are published. */
  private final Set<Long> knownGaps = ConcurrentHashMap.newKeySet();

  // What abandon undoes.
  private final Set<Long> addedTables = ConcurrentHashMap.newKeySet();
  private volatile boolean createdPublication;
  private volatile boolean createdSlot;

  public PostgresSource(DatabaseUrl url, String pipelineName) {
    if (!NAME.matcher(pipelineName).matches()) {
      throw new FreshetException(
          ErrorCode.BAD_SETTING,
          "\"" + pipelineName + "\" cannot name a replication slot",
          "Give --name up to 40 lower-case letters, digits and underscores, a letter first.");
    }
    this.url = url;
    name = pipelineName;
    connections = new Connections(url, Connections.Role.SOURCE, name);
    catalog = new PostgresCatalog(connections);
    session = new Session(connections, SETUP);
    publication = new Publication(name);
    slot = new Slot(name);
    snapshots = new Snapshots(connections, session, catalog);
    writeGuard = new WriteGuard(name, new Session(connections, SETUP), publication);
  }

  @Override
  public Catalog catalog() {
    return catalog;
  }

  @Override
  public String identity() {
    return session
        .query("identify the database", Connections.IDENTITY, row -> row.getString(1))
        .get(0);
  }

  @Override
  public void guard() {
    writeGuard.start();
  }

  @Override
  public void check(List<Table> tables, boolean mayAlter) {
    session.run("check the replication slot", slot::awaitOthers);
    checks(tables, mayAlter).requireNone();
  }

  @Override
  public List<FreshetException> diagnose(List<Table> tables, boolean mayAlter) {
    return checks(tables, mayAlter).all();
  }

  @Override
  public Map<TableName, String> publish(List<Table> tables, boolean mayAlter) {
    Map<TableName, String> leftOut = new LinkedHashMap<>();
    session.run(
        "publish the tables",
        connection -> {
          slot.awaitOthers(connection);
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
          publication.set(connection, members, state -> hidesNoGap(state, members));
          streamed = List.of();
          knownGaps.clear();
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
          if (!state.pipelineId().equals(pipelineId)) {
            return false;
          }
          pipeline = pipelineId;
          return state.complete() && slot.continuesFrom(connection, position);
        });
  }

  @Override
  public Set<TableName> interrupted(List<Table> published) {
    Publication.State state = session.call("inspect the publication", publication::read);
    Set<TableName> broken = new HashSet<>();
    for (Table table : published) {
      long oid = Relations.oid(table);
      if (!state.carries(oid)) {
        knownGaps.add(oid);
        broken.add(table.name());
      }
    }
    return broken;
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
    SnapshotCut cut = createSlot();
    try {
      session.run("record the pipeline", connection -> publication.assign(connection, pipelineId));
      pipeline = pipelineId;
      return cut;
    } catch (RuntimeException e) {
      cut.close();
      throw e;
    }
  }

  @Override
  public Cut cut() {
    String temporary = name + "_cut_" + UUID.randomUUID().toString().substring(0, 8);
    return snapshots.cut(temporary, true, process -> {});
  }

  @Override
  public Snapshot snapshot() {
    return snapshots.take();
  }

  @Override
  public ChangeStream stream(Position after, List<Table> tables, ChangeListener listener) {
    List<Long> numbers = tables.stream().map(Relations::oid).toList();
    streamed = numbers;
    DebeziumStream.Guard guard =
        new DebeziumStream.Guard() {
          @Override
          public void beforeReading() {
            session.run("wait for the replication slot", slot::awaitIdle);
            onceReading();
          }

          @Override
          public void connected(int process) {
            slot.readThrough(process);
          }

          @Override
          public void onceReading() {
            session.run(
                "inspect the replication slot",
                connection -> requireUnbroken(slot.continuesFrom(connection, after)));
            whileReading();
          }

          @Override
          public void whileReading() {
            session.run(
                "inspect the publication", connection -> requirePublished(connection, numbers));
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
          requirePublished(connection, streamed);
          return new Position(place, "");
        });
  }

  @Override
  public void cancel() {
    snapshots.cancel();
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
            publication.set(connection, members, now -> members.stream().allMatch(now::carries));
          }
          addedTables.clear();
        });
  }

  @Override
  public List<String> destroy() {
    return session.call(
        "remove the replication slot and the publication",
        connection -> {
          // A publication that is not ours is refused here, and the slot beside it may be theirs.
          boolean published = publication.read(connection).exists();
          List<String> removed = new ArrayList<>();
          if (slot.drop(connection)) {
            removed.add("the replication slot " + name);
          }
          if (published) {
            publication.drop(connection);
            removed.add("the publication " + name);
          }
          return removed;
        });
  }

  @Override
  public void close() {
    writeGuard.close();
    stopReading();
    session.close();
    catalog.close();
  }

  private Checks checks(List<Table> tables, boolean mayAlter) {
    return session.call(
        "check the settings",
        connection -> new Checks(connection, connections, slot, publication, tables, mayAlter));
  }

  /**
   * Whether the recorded pipeline will know of every gap once these are the members. Publishing a
   * table again erases the trace of its gap, and another pipeline cannot know that we took one out.
   */
  private boolean hidesNoGap(Publication.State state, Set<Long> members) {
    boolean ours = state.pipelineId().equals(pipeline);
    return state.recorded().keySet().stream()
        .allMatch(
            table ->
                members.contains(table) ? state.carries(table) || knownGaps.contains(table) : ours);
  }

  private SnapshotCut createSlot() {
    createdSlot = true;
    try {
      return snapshots.cut(name, false, slot::readThrough);
    } catch (FreshetException e) {
      if (e.getCause() instanceof SQLException cause && "42710".equals(cause.getSQLState())) {
        // Another instance was quicker, and the slot is not ours to remove.
        createdSlot = false;
        createdPublication = false;
        addedTables.clear();
      }
      throw e;
    }
  }

  private void stopReading() {
    snapshots.closeAll();
    streams.forEach(DebeziumStream::close);
  }

  /** Requires that the log is held for our pipeline, with every change of these tables. */
  private void requirePublished(Connection connection, List<Long> tables) throws SQLException {
    Publication.State state = publication.read(connection);
    String ours = pipeline;
    requireUnbroken(
        (ours == null ? !state.pipelineId().isEmpty() : ours.equals(state.pipelineId()))
            && publication.isUnbroken(connection, state, tables));
  }

  private void requireUnbroken(boolean unbroken) {
    if (!unbroken) {
      throw new RetriableException(
          ErrorCode.SOURCE_FAILED,
          "the log has a gap: the slot or publication "
              + name
              + " was dropped, altered or advanced",
          "Leave both to Freshet, which now loads again what the log lacks.",
          null);
    }
  }

  @Override
  public void takeOver(String pipelineId) {}

  @Override
  public Retention retention() {
    return new Retention(null, null, List.of());
  }

  @Override
  public List<String> grants(List<Table> tables) {
    return List.of();
  }
}
