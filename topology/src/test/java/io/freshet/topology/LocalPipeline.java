package io.freshet.topology;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.json.Json;
import io.freshet.core.refresh.Group;
import io.freshet.core.row.Row;
import io.freshet.core.row.RowSum;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.source.Change;
import io.freshet.core.target.Generation;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewTable;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Timestamps;
import io.freshet.core.value.Type;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.Layout;
import io.freshet.log.definition.MirroredTable;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.definition.PlannedGroup;
import io.freshet.log.definition.StoredViews;
import io.freshet.log.frame.Message;
import io.freshet.sql.plan.Program;
import io.freshet.testing.Oracle;
import io.freshet.testing.TestDatabase;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps views over a real database's tables without Kafka or the source's log: it finds changes by
 * comparing each table with its last reading, and runs them through a {@link LocalCluster}.
 */
public final class LocalPipeline {
  private final Function<Table, List<Row>> reader;
  private final Supplier<Instant> clock;
  private final int partitions;
  private final Random chance;
  private final LocalSink sink = new LocalSink(end -> {});
  private final LocalCluster cluster;
  private final Map<TableName, MirroredTable> tables = new LinkedHashMap<>();
  private final Map<TableName, List<Row>> readings = new HashMap<>();
  private final Map<String, PlannedGeneration> views = new LinkedHashMap<>();
  private final Map<String, List<Type>> types = new HashMap<>();
  private boolean redefined;
  private long lastId;
  private long position;

  /** A small fuel, such as 200, cuts all work into many pieces; the product's is 200,000. */
  public LocalPipeline(TestDatabase source, int partitions, long fuel, long seed) {
    this(
        table -> read(source, table),
        () ->
            Timestamps.toInstant(
                (Long) ValueText.parse(source.value("SELECT now()"), Type.TIMESTAMPTZ)),
        partitions,
        fuel,
        seed);
  }

  /** Over any source whose tables and clock can be read. */
  public LocalPipeline(
      Function<Table, List<Row>> reader,
      Supplier<Instant> clock,
      int partitions,
      long fuel,
      long seed) {
    this.reader = reader;
    this.clock = clock;
    this.partitions = partitions;
    this.chance = new Random(seed);
    this.cluster = new LocalCluster(partitions, fuel, chance, sink);
  }

  /** Adds a view. The next {@link #catchUp} fills it. */
  public void add(String view, Program program, List<Table> read) {
    List<Long> ids = new ArrayList<>();
    for (Table table : read) {
      ids.add(
          tables.computeIfAbsent(table.name(), name -> new MirroredTable(++lastId, table)).id());
    }
    ViewTable shape =
        new ViewTable(new ViewName(null, view), List.of(), List.of(), List.of(), false, 0);
    views.put(
        view,
        new PlannedGeneration(
            new Generation(++lastId, shape, ""), 0, false, Json.write(program), "", ids, null));
    types.put(view, program.plan().types());
    redefined = true;
  }

  /**
   * Brings the views to the tables' present state, with the session's {@code now()} as the clock.
   * To compare views that read the clock, call this and the oracle within one transaction.
   */
  public void catchUp() {
    if (redefined) {
      cluster.send(
          new Message.Define(
              new Definition(
                  "local",
                  0,
                  new Layout(0, partitions),
                  lastId,
                  List.copyOf(tables.values()),
                  List.of(),
                  List.of(new PlannedGroup(0, Group.DEFAULT, List.of())),
                  List.copyOf(views.values()),
                  StoredViews.NONE,
                  Map.of())));
      redefined = false;
    }
    tables.values().forEach(this::sendDifference);
    cluster.send(new Message.Commit(++position, clock.get(), false));
    cluster.settle();
  }

  public void restart() {
    cluster.restart();
  }

  /** The error that fails a view, if any. */
  public Optional<String> error(String view) {
    Message.Standing standing = sink.standing(views.get(view).id());
    assertThat(standing.filled()).as("%s is filled", view).isTrue();
    return Optional.ofNullable(standing.error());
  }

  public List<Row> values(String view) {
    return sink.rows(views.get(view).id());
  }

  /** A view's rows as text, for {@link Oracle}. A session in UTC prints the same. */
  public List<List<@Nullable String>> rows(String view) {
    List<Type> columns = types.get(view);
    return sink.rows(views.get(view).id()).stream()
        .map(
            row ->
                IntStream.range(0, row.size())
                    .mapToObj(
                        i ->
                            row.get(i) == null
                                ? null
                                : ValueText.format(row.get(i), columns.get(i)))
                    .toList())
        .toList();
  }

  private void sendDifference(MirroredTable mirrored) {
    List<Row> now = reader.apply(mirrored.table());
    List<Row> before = readings.put(mirrored.table().name(), now);
    if (before == null) {
      inPieces(now, rows -> cluster.send(new Message.Load(mirrored.id(), rows)));
      cluster.send(new Message.Loaded(mirrored.id()));
      return;
    }
    RowSum difference = new RowSum();
    if (!now.isEmpty()) {
      before.forEach(row -> difference.add(row, -1));
    }
    now.forEach(row -> difference.add(row, 1));
    List<Change> changes = new ArrayList<>(now.isEmpty() ? List.of(Change.truncate()) : List.of());
    List<WeightedRow> rows = difference.toList();
    rows.sort(Comparator.comparingLong(WeightedRow::weight));
    for (WeightedRow row : rows) {
      Change change = row.weight() < 0 ? Change.delete(row.row()) : Change.insert(row.row());
      changes.addAll(Collections.nCopies((int) Math.abs(row.weight()), change));
    }
    inPieces(changes, piece -> cluster.send(new Message.Changes(mirrored.id(), piece)));
  }

  private <T> void inPieces(List<T> all, Consumer<List<T>> send) {
    for (int start = 0; start < all.size(); ) {
      int end = Math.min(all.size(), start + 1 + chance.nextInt(Math.min(all.size(), 10_000)));
      send.accept(all.subList(start, end));
      start = end;
    }
  }

  private static List<Row> read(TestDatabase source, Table table) {
    List<Column> columns = table.columns();
    String query =
        "SELECT %s FROM %s%s.%s"
            .formatted(
                columns.stream()
                    .map(column -> quote(column.name()))
                    .collect(Collectors.joining(", ")),
                table.descendants().isEmpty() ? "" : "ONLY ",
                quote(table.name().schema()),
                quote(table.name().name()));
    List<Row> rows = new ArrayList<>();
    for (List<@Nullable String> texts : source.rows(query)) {
      Object[] values = new Object[texts.size()];
      Arrays.setAll(
          values,
          i -> texts.get(i) == null ? null : ValueText.parse(texts.get(i), columns.get(i).type()));
      rows.add(Row.of(values));
    }
    return rows;
  }

  private static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }
}
