package io.freshet.postgres.source;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.source.CapturePath;
import io.freshet.core.source.ChangeListener;
import io.freshet.core.source.ChangeStream;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Position;
import io.freshet.core.source.Retention;
import io.freshet.core.source.Snapshot;
import io.freshet.core.source.Source;
import io.freshet.jdbc.Side;
import io.freshet.postgres.Claim;
import io.freshet.postgres.Connections;
import io.freshet.postgres.Session;
import io.freshet.postgres.catalog.PostgresCatalog;
import io.freshet.postgres.source.debezium.DebeziumDecoder;
import io.freshet.postgres.source.direct.DirectDecoder;
import io.freshet.postgres.source.stream.Decoder;
import io.freshet.postgres.source.stream.LogStream;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A PostgreSQL database whose changes one pipeline captures, under a slot and a publication. */
public final class PostgresSource implements Source {
  private static final Logger LOG = LoggerFactory.getLogger(PostgresSource.class);

  /** Leaves room, in an identifier's 63 bytes, for the suffix of a temporary slot. */
  private static final Pattern NAME = Pattern.compile("[a-z][a-z0-9_]{0,39}");

  /**
   * The application's statements queue behind a lock that we wait for, so we do not wait long. Nor
   * do we hold one for long if this process freezes.
   */
  private static final String SETUP =
      "SET lock_timeout = '2s'; SET synchronous_commit = local;"
          + " SET default_transaction_read_only = off; SET idle_in_transaction_session_timeout = '20s'";

  private final DatabaseUrl url;
  private final CapturePath path;
  private final String name;
  private final Connections connections;
  private final PostgresCatalog catalog;
  private final Session session;
  private final Publication publication;
  private final Slot slot;
  private final Snapshots snapshots;
  private final WriteGuard writeGuard;

  private final Set<LogStream> streams = ConcurrentHashMap.newKeySet();

  private final Continuity continuity;
  private final Presence presence;

  /** Tells our sessions from those of the pipeline's other processes. */
  private final String instance = UUID.randomUUID().toString();

  // What abandon undoes.
  private final Set<Long> addedTables = ConcurrentHashMap.newKeySet();
  private volatile boolean createdPublication;
  private volatile boolean createdSlot;

  public PostgresSource(DatabaseUrl url, String pipelineName, CapturePath path) {
    if (!NAME.matcher(pipelineName).matches()) {
      throw new FreshetException(
          ErrorCode.BAD_SETTING,
          "\"" + pipelineName + "\" cannot name a replication slot",
          "Give --name up to 40 lower-case letters, digits and underscores, a letter first.");
    }
    this.url = url;
    this.path = path;
    name = pipelineName;
    connections = new Connections(url, Side.SOURCE, name);
    catalog = new PostgresCatalog(connections);
    session = new Session(connections, SETUP);
    publication = new Publication(name);
    slot = new Slot(name);
    snapshots = new Snapshots(connections, session, catalog);
    continuity = new Continuity(connections, session, slot, publication);
    presence = new Presence(name, slot);
    writeGuard = new WriteGuard(name, new Session(connections, SETUP), publication, presence);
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
          presence.requireAlone(connection);
          Set<Long> members = new HashSet<>();
          for (Candidate table : Candidate.survey(connection, name, tables)) {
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
          publication.set(connection, members, state -> continuity.hidesNoGap(state, members));
          continuity.published();
          createdPublication |= !before.exists();
          members.stream()
              .filter(oid -> !before.foreign() && !before.members().containsKey(oid))
              .forEach(addedTables::add);
        });
    return leftOut;
  }

  @Override
  public Set<TableName> unpublishable(List<Table> tables) {
    return session.call(
        "inspect the tables",
        connection ->
            Candidate.survey(connection, name, tables).stream()
                .filter(table -> table.obstacle() != null || !table.lacking().isEmpty())
                .map(Candidate::name)
                .collect(Collectors.toSet()));
  }

  @Override
  public boolean canResume(String pipelineId, Position position) {
    presence.actFor(pipelineId);
    return session.call(
        "inspect the replication slot",
        connection -> continuity.canResume(connection, pipelineId, position));
  }

  @Override
  public Set<TableName> interrupted(List<Table> published) {
    return session.call(
        "inspect the publication", connection -> continuity.interrupted(connection, published));
  }

  @Override
  public Cut begin(String pipelineId) {
    presence.actFor(pipelineId);
    streams.forEach(LogStream::close);
    // The id is recorded last, so that no crash leaves it on a slot that is not this one.
    session.run(
        "remove the old replication slot",
        connection -> {
          slot.awaitIdle(connection);
          presence.requireAlone(connection);
          publication.assign(connection, "");
          slot.drop(connection);
        });
    SnapshotCut cut = createSlot(Origin.tag(pipelineId));
    try {
      session.run("record the pipeline", connection -> publication.assign(connection, pipelineId));
      continuity.begun(pipelineId);
      return cut;
    } catch (RuntimeException e) {
      cut.close();
      throw e;
    }
  }

  @Override
  public Cut cut() {
    String temporary = name + "_cut_" + UUID.randomUUID().toString().substring(0, 8);
    String tag = continuity.tag();
    return snapshots.cut(
        temporary, true, reader(tag), connection -> Origin.read(connection, name, tag));
  }

  @Override
  public Snapshot snapshot() {
    return snapshots.take();
  }

  @Override
  public ChangeStream stream(Position after, List<Table> tables, ChangeListener listener) {
    LogStream.Guard guard = continuity.guard(after, tables, this::reader);
    presence.streams(continuity.tag());
    streams.removeIf(stream -> !stream.isRunning());
    Decoder decoder =
        path == CapturePath.DIRECT
            ? new DirectDecoder(connections)
            : new DebeziumDecoder(url, connections);
    LogStream stream = LogStream.start(decoder, connections, after, tables, listener, guard);
    streams.add(stream);
    return stream;
  }

  @Override
  public Position mark() {
    return session.call("write a mark to the log", continuity::mark);
  }

  @Override
  public void cancel() {
    snapshots.cancel();
  }

  @Override
  public void takeOver(String pipelineId) {
    presence.actFor(pipelineId);
    session.run("cut off the pipeline's last reader", reader(Origin.tag(pipelineId))::endRivals);
  }

  @Override
  public void standDown() {
    presence.streams("");
  }

  @Override
  public Retention retention() {
    return session.call(
        "measure the replication slot", connection -> HeldLog.read(connection, name));
  }

  @Override
  public List<String> grants(List<Table> tables) {
    return session.call(
        "inspect the tables", connection -> Grants.all(connection, publication, tables));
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
          if (createdPublication && !state.foreign()) {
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
          Publication.State state = publication.read(connection);
          slot.awaitIdle(connection);
          presence.requireAlone(connection);
          List<String> removed = new ArrayList<>();
          if (slot.drop(connection)) {
            removed.add("the replication slot " + name);
          }
          if (state.exists() && !state.foreign()) {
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

  /** What the sessions that read the log or hold a cut say of themselves. */
  private Claim reader(String tag) {
    return Claim.of("reader " + name + " " + tag, instance);
  }

  private SnapshotCut createSlot(String tag) {
    createdSlot = true;
    try {
      return snapshots.cut(
          name,
          false,
          reader(tag),
          connection -> {
            slot.readThrough(Session.process(connection));
            return Origin.read(connection, name, tag);
          });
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
    streams.forEach(LogStream::close);
  }
}
