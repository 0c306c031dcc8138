package io.freshet.mysql.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.FreshetException;
import io.freshet.core.source.ChangeListener;
import io.freshet.core.source.ChangeStream;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Position;
import io.freshet.core.source.Retention;
import io.freshet.core.source.Snapshot;
import io.freshet.core.source.Source;
import io.freshet.jdbc.Side;
import io.freshet.mysql.Connections;
import io.freshet.mysql.binlog.Place;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A MySQL or MariaDB server whose changes one pipeline captures. Its binary log carries every table
 * and is kept by age, so nothing is created there, and there is nothing to publish, guard or
 * remove.
 */
public final class MysqlSource implements Source {
  private final Server server;
  private final Snapshots snapshots;
  private final Set<BinlogStream> streams = ConcurrentHashMap.newKeySet();

  /** As which replica we read. The server ends an older reader that has the same id. */
  private volatile long serverId;

  public MysqlSource(DatabaseUrl url, String pipelineName) {
    server = Server.connect(new Connections(url, Side.SOURCE, pipelineName));
    snapshots = new Snapshots(server);
    serverId = serverId(pipelineName);
  }

  @Override
  public Catalog catalog() {
    return server.catalog();
  }

  @Override
  public String identity() {
    return server
        .session()
        .query("identify the database", Connections.IDENTITY, row -> row.getString(1))
        .get(0);
  }

  @Override
  public void guard() {}

  @Override
  public void check(List<Table> tables, boolean mayAlter) {
    requireNone(diagnose(tables, mayAlter));
  }

  @Override
  public List<FreshetException> diagnose(List<Table> tables, boolean mayAlter) {
    return new Checks(server).all(tables);
  }

  /** Under a setting that was changed meanwhile, each load would only be followed by another. */
  @Override
  public Map<TableName, String> publish(List<Table> tables, boolean mayAlter) {
    requireNone(new Checks(server).ofSettings());
    return Map.of();
  }

  @Override
  public Set<TableName> unpublishable(List<Table> tables) {
    return Set.of();
  }

  @Override
  public boolean canResume(String pipelineId, Position position) {
    serverId = serverId(pipelineId);
    Token token = Token.of(position).filter(server.binlog()::continuesFrom).orElse(null);
    if (token == null) {
      restart(position.order());
      return false;
    }
    server.timeline().resume(token.place().rank(), position.order());
    return true;
  }

  @Override
  public Set<TableName> interrupted(List<Table> published) {
    return Set.of();
  }

  @Override
  public Cut begin(String pipelineId) {
    serverId = serverId(pipelineId);
    restart(0);
    return snapshots.cut();
  }

  @Override
  public Cut cut() {
    return snapshots.cut();
  }

  @Override
  public Snapshot snapshot() {
    return snapshots.take();
  }

  @Override
  public ChangeStream stream(Position after, List<Table> tables, ChangeListener listener) {
    BinlogStream stream = new BinlogStream(server, serverId, after, tables, listener);
    streams.removeIf(BinlogStream::isClosed);
    streams.add(stream);
    stream.start();
    return stream;
  }

  @Override
  public Position mark() {
    long reached = server.timeline().frontier();
    Instant time = server.now();
    long end = server.binlog().end().rank();
    if (end < reached) {
      throw Transactions.gap();
    }
    long order = server.timeline().mark(end, time);
    streams.forEach(BinlogStream::wake);
    return new Position(order, "");
  }

  @Override
  public void cancel() {
    snapshots.cancel();
  }

  @Override
  public void takeOver(String pipelineId) {
    server.binlog().stamp(server.binlog().end().file(), serverId(pipelineId));
  }

  @Override
  public Retention retention() {
    return new Checks(server).retention();
  }

  @Override
  public List<String> grants(List<Table> tables) {
    return new Checks(server).grants(tables);
  }

  @Override
  public void abandon() {
    snapshots.closeAll();
    streams.forEach(BinlogStream::close);
  }

  @Override
  public List<String> destroy() {
    return List.of();
  }

  @Override
  public void close() {
    cancel();
    abandon();
    server.session().close();
    server.catalog().close();
  }

  private void restart(long afterOrder) {
    streams.forEach(BinlogStream::close);
    snapshots.forget();
    // A cut may lie a little before the log's end, but in no earlier file.
    server
        .timeline()
        .restart(new Place(server.binlog().end().file(), Place.FIRST).rank(), afterOrder);
  }

  /** Above the small numbers that people give their servers. */
  private static long serverId(String pipeline) {
    return (1L << 30)
        + Math.floorMod(UUID.nameUUIDFromBytes(pipeline.getBytes(UTF_8)).hashCode(), 1 << 30);
  }

  private static void requireNone(List<FreshetException> faults) {
    if (!faults.isEmpty()) {
      throw faults.get(0);
    }
  }
}
