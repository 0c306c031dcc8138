package io.freshet.topology.mirror;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.json.Json;
import io.freshet.core.refresh.Group;
import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.source.Change;
import io.freshet.core.store.MemoryStore;
import io.freshet.core.target.Generation;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewTable;
import io.freshet.core.value.Type;
import io.freshet.core.value.Unchanged;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.Layout;
import io.freshet.log.definition.MirroredTable;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.definition.PlannedGroup;
import io.freshet.log.definition.StoredViews;
import io.freshet.log.frame.Message;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.Program;
import io.freshet.topology.LocalCluster;
import io.freshet.topology.LocalSink;
import io.freshet.topology.task.Fuel;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

/** Random changes, loads and definitions through the whole topology, against recomputation. */
class MirrorTest {
  private static final List<Column> COLUMNS =
      Stream.of("id", "team", "amount").map(name -> new Column(name, Type.BIGINT, true)).toList();
  private static final Table KEYED = table("keyed", List.of(0));
  private static final Table COUNTED = table("counted", List.of());

  /** A plan, and the same query over the rows of its table. */
  private record Query(Table table, Plan plan, UnaryOperator<List<Row>> answer) {}

  @Property(tries = 80, seed = "7")
  void everyFilledViewIsRightAtTheEndOfEveryEpoch(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 3) int partitions) {
    Simulation simulation = new Simulation(seed, partitions);
    for (int round = 0; round < 40; round++) {
      simulation.play();
    }
    simulation.finish();
  }

  @Property(tries = 100, seed = "11")
  void viewsStayRightWhileLayoutsChangeAtAnyMoment(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 3) int partitions) {
    Simulation simulation = new Simulation(seed, partitions);
    simulation.changesLayouts = true;
    for (int round = 0; round < 40; round++) {
      simulation.play();
    }
    simulation.finish();
  }

  @Test
  void aLayoutThatComesLongAfterItsDefinitionNeedsNoFurtherChange() {
    Simulation simulation = new Simulation(1, 2);
    simulation.define(queries(KEYED).subList(1, 2));
    simulation.write(KEYED);
    simulation.finishLoads();
    simulation.cluster.settle();
    long old = simulation.current.get(0).id();
    simulation.defineLayout(3);
    simulation.write(KEYED);
    simulation.commit();
    simulation.cluster.settle();
    assertThat(simulation.sink.standing(old).filled()).as("the old layout's last word").isTrue();
    simulation.followLayout();
    simulation.cluster.settle();
    assertThat(simulation.sink.standing(simulation.current.get(0).id()).filled()).isTrue();
  }

  @Test
  void commitsThatWaitShareAnEpochUpToOneThatIsMarked() {
    List<Long> ends = new ArrayList<>();
    Mirror mirror = mirrorThatNotes(ends, 1);
    for (long position = 1; position <= 6; position++) {
      mirror.receive(new Message.Commit(position, Instant.EPOCH, position == 3));
    }
    mirror.run(new Fuel(1_000));
    assertThat(ends).containsExactly(3L, 6L);
  }

  @Test
  void anEpochEndsOnceItsDeltasAreLarge() {
    List<Long> ends = new ArrayList<>();
    Mirror mirror = mirrorThatNotes(ends, 1);
    for (long position = 1; position <= 4; position++) {
      if (position == 2) {
        mirror.noteDeltas(List.of(new WeightedRow(Row.of("x".repeat(9 << 20)), 1)));
      }
      mirror.receive(new Message.Commit(position, Instant.EPOCH, false));
      mirror.advance(new Fuel(1_000));
    }
    mirror.run(new Fuel(1_000));
    assertThat(ends).containsExactly(2L, 4L);
  }

  @Test
  void commitsShareAnEpochWhileTheWorkersAreBehind() {
    List<Long> ends = new ArrayList<>();
    Mirror mirror = mirrorThatNotes(ends, 2);
    for (long position = 1; position <= 9; position++) {
      mirror.receive(new Message.Commit(position, Instant.EPOCH, false));
      assertThat(mirror.run(new Fuel(1_000))).as("work that needs no receipt").isFalse();
    }
    assertThat(ends).containsExactly(1L, 2L);
    mirror.receive(new Message.Progress(0, List.of(1L)));
    mirror.run(new Fuel(1_000));
    assertThat(ends).containsExactly(1L, 2L, 9L);
  }

  @Test
  void aLayoutOlderThanTheMirrorsIsRefused() {
    Simulation simulation = new Simulation(1, 2);
    simulation.defineLayout(1);
    simulation.followLayout();
    simulation.cluster.settle();
    assertThatThrownBy(() -> simulation.cluster.switchTo(new Layout(0, 2)))
        .hasMessageContaining("has since given up");
  }

  @Test
  void aChangeToARowThatNeverCameFailsTheTablesViews() {
    Simulation simulation = new Simulation(1, 1);
    simulation.define(List.of(queries(KEYED).get(0), queries(COUNTED).get(0)));
    simulation.finishLoads();
    simulation.cluster.send(
        new Message.Changes(
            simulation.mirrors.get(KEYED).id(), List.of(Change.delete(Row.of(-1L, 0L, 0L)))));
    simulation.commit();
    simulation.cluster.settle();
    assertThat(simulation.sink.standing(simulation.current.get(0).id()).error())
        .contains("public.keyed");
    assertThat(simulation.sink.standing(simulation.current.get(1).id()).error()).isNull();
  }

  @Test
  void aFaultOfOursFailsOnlyItsOwnView() {
    Plan scan = new Plan.Scan(KEYED.name(), COLUMNS, List.of());
    Plan throwsAtCompile = new Plan.Aggregate(scan, List.of(9), List.of());
    Plan throwsAtRows = new Plan.Project(scan, List.of(new Expression.Field(9, Type.BIGINT)));
    Simulation simulation = new Simulation(1, 2);
    simulation.define(
        List.of(
            queries(KEYED).get(1),
            new Query(KEYED, throwsAtCompile, rows -> rows),
            new Query(KEYED, throwsAtRows, rows -> rows)));
    simulation.write(KEYED);
    simulation.finishLoads();
    simulation.cluster.settle();
    assertThat(simulation.current)
        .map(
            planned ->
                String.valueOf(simulation.sink.standing(planned.id()).error())
                    .contains("a fault of its own"))
        .containsExactly(false, true, true);
  }

  /** Without tables. It adds each position at which it ends an epoch. */
  private static Mirror mirrorThatNotes(List<Long> ends, int partitions) {
    Mirror mirror =
        new Mirror(
            new Layout(0, partitions),
            new MemoryStore(),
            (partition, message) -> {
              if (partition == 0 && message instanceof Message.EpochEnd end) {
                ends.add(end.commit().position());
              }
            });
    mirror.receive(new Message.Define(Definition.blank("", 0, partitions)));
    return mirror;
  }

  private static Table table(String name, List<Integer> key) {
    return new Table(new TableName("public", name), COLUMNS, key, List.of(), "");
  }

  private static List<Query> queries(Table table) {
    Plan scan = new Plan.Scan(table.name(), COLUMNS, table.key());
    Plan perTeam = new Plan.Aggregate(scan, List.of(1), List.of(count()));
    return List.of(
        new Query(table, scan, rows -> rows),
        new Query(table, perTeam, rows -> countsBy(rows, 1)),
        new Query(
            table,
            new Plan.Aggregate(perTeam, List.of(1), List.of(count())),
            rows -> countsBy(countsBy(rows, 1), 1)),
        new Query(
            table,
            new Plan.Aggregate(scan, List.of(), List.of(count())),
            rows -> List.of(Row.of((long) rows.size()))));
  }

  private static AggregateCall count() {
    return new AggregateCall(
        AggregateCall.Kind.COUNT, List.of(), false, -1, List.of(), List.of(), Type.BIGINT);
  }

  private static List<Row> countsBy(List<Row> rows, int column) {
    return rows.stream()
        .collect(Collectors.groupingBy(row -> row.get(column), Collectors.counting()))
        .entrySet()
        .stream()
        .map(group -> Row.of(group.getKey(), group.getValue()))
        .toList();
  }

  /** Plays the source and capture. */
  private static final class Simulation {
    final Random chance;
    final LocalSink sink = new LocalSink(this::check);
    final LocalCluster cluster;
    final Map<Table, List<Row>> rows = Map.of(KEYED, new ArrayList<>(), COUNTED, new ArrayList<>());
    final Map<Long, Map<Table, List<Row>>> history = new HashMap<>();
    final Map<Table, MirroredTable> mirrors = new LinkedHashMap<>();
    final Map<MirroredTable, Deque<Row>> loads = new LinkedHashMap<>();
    final Map<Long, Query> queries = new HashMap<>();
    List<PlannedGeneration> current = List.of();
    boolean changesLayouts;
    Layout defined;
    Layout running;
    long lastId;
    long lastKey;
    long position;

    Simulation(long seed, int partitions) {
      this.chance = new Random(seed);
      this.defined = new Layout(0, partitions);
      this.running = defined;
      this.cluster = new LocalCluster(partitions, 10 + chance.nextInt(200), chance, sink);
    }

    void play() {
      if (chance.nextInt(6) == 0) {
        List<Query> all = new ArrayList<>(queries(KEYED));
        all.addAll(queries(COUNTED));
        define(
            Stream.generate(() -> all.get(chance.nextInt(all.size())))
                .limit(chance.nextInt(5))
                .toList());
      }
      for (int pieces = chance.nextInt(4); pieces > 0; pieces--) {
        write(chance.nextBoolean() ? KEYED : COUNTED);
        loadSome(chance.nextInt(10));
        for (int steps = chance.nextInt(10); steps > 0; steps--) {
          cluster.step();
        }
        if (changesLayouts && chance.nextInt(15) == 0) {
          defineLayout(1 + chance.nextInt(3));
        }
        if (chance.nextInt(3) == 0) {
          followLayout();
        }
      }
      commit();
    }

    /**
     * Keeps some of the last generations, and loads the tables that are new or due for a reload.
     */
    void define(List<Query> added) {
      if (chance.nextInt(4) == 0) {
        mirrors.remove(KEYED);
      }
      List<PlannedGeneration> next = new ArrayList<>(current);
      next.removeIf(
          old -> chance.nextInt(3) == 0 || !mirrors.containsKey(queries.get(old.id()).table()));
      for (Query query : added) {
        String view = "v" + chance.nextInt(1000) % (position == 0 ? 1000 : 4);
        next.removeIf(old -> old.view().name().equals(view));
        long table = mirrors.computeIfAbsent(query.table(), this::startLoad).id();
        ViewTable shape =
            new ViewTable(new ViewName(null, view), List.of(), List.of(), List.of(), false, 0);
        String program = Json.write(new Program(query.plan(), "UTC"));
        next.add(
            new PlannedGeneration(
                new Generation(++lastId, shape, ""), 0, false, program, "", List.of(table), null));
        queries.put(lastId, query);
      }
      redefine(next);
    }

    void defineLayout(int partitions) {
      defined = new Layout(defined.id() + 1, partitions);
      List<PlannedGeneration> next = new ArrayList<>();
      for (PlannedGeneration old : current) {
        queries.put(++lastId, queries.get(old.id()));
        next.add(
            new PlannedGeneration(
                new Generation(lastId, old.generation().table(), ""),
                0,
                false,
                old.program(),
                "",
                old.tables(),
                null));
      }
      redefine(next);
    }

    void followLayout() {
      if (!running.equals(defined)) {
        running = defined;
        cluster.switchTo(running);
      }
    }

    void redefine(List<PlannedGeneration> next) {
      current = next;
      mirrors
          .values()
          .removeIf(
              table -> next.stream().noneMatch(planned -> planned.tables().contains(table.id())));
      loads.keySet().retainAll(mirrors.values());
      cluster.send(
          new Message.Define(
              new Definition(
                  "",
                  0,
                  defined,
                  lastId,
                  List.copyOf(mirrors.values()),
                  List.of(),
                  List.of(new PlannedGroup(0, Group.DEFAULT, List.of())),
                  next,
                  StoredViews.NONE,
                  Map.of())));
    }

    MirroredTable startLoad(Table table) {
      MirroredTable mirrored = new MirroredTable(++lastId, table);
      loads.put(mirrored, new ArrayDeque<>(rows.get(table)));
      return mirrored;
    }

    void loadSome(int count) {
      loads.forEach(
          (table, left) ->
              cluster.send(
                  new Message.Load(
                      table.id(),
                      Stream.generate(left::poll).limit(Math.min(count, left.size())).toList())));
    }

    void finishLoads() {
      loadSome(Integer.MAX_VALUE);
      commit();
    }

    void write(Table table) {
      List<Change> changes =
          Stream.generate(() -> change(table)).limit(1 + chance.nextInt(25)).toList();
      if (mirrors.containsKey(table)) {
        cluster.send(new Message.Changes(mirrors.get(table).id(), changes));
      }
    }

    Change change(Table table) {
      List<Row> all = rows.get(table);
      boolean keyed = table.equals(KEYED);
      int what = chance.nextInt(200);
      if (what == 0) {
        all.clear();
        return Change.truncate();
      }
      long team = chance.nextInt(6);
      if (all.isEmpty() || what < 100) {
        all.add(Row.of(keyed ? ++lastKey * 79 % 3_001 : 0, team, (long) chance.nextInt(3)));
        return Change.insert(all.get(all.size() - 1));
      }
      Row old = all.remove(chance.nextInt(all.size()));
      Row named = keyed ? Row.of(old.get(0), null, null) : old;
      if (what < 130) {
        return Change.delete(named);
      }
      boolean movesKey = keyed && what < 150;
      Object key = movesKey ? (Object) (++lastKey * 79 % 3_001) : old.get(0);
      all.add(Row.of(key, team, old.get(2)));
      return Change.update(keyed && !movesKey ? null : named, Row.of(key, team, Unchanged.VALUE));
    }

    void commit() {
      history.put(
          ++position,
          Map.of(KEYED, List.copyOf(rows.get(KEYED)), COUNTED, List.copyOf(rows.get(COUNTED))));
      cluster.send(new Message.Commit(position, Instant.EPOCH.plusSeconds(position), false));
      loads.forEach(
          (table, left) -> {
            if (left.isEmpty()) {
              cluster.send(new Message.Loaded(table.id()));
            }
          });
      loads.values().removeIf(Deque::isEmpty);
    }

    void check(Message.EpochEnd end) {
      for (Message.Standing standing : end.generations()) {
        if (standing.filled() && standing.error() == null) {
          Query query = queries.get(standing.generation());
          List<Row> expected =
              query.answer().apply(history.get(end.commit().position()).get(query.table()));
          assertThat(counted(sink.rows(standing.generation()))).isEqualTo(counted(expected));
        }
      }
    }

    /** All fills end without a further commit, and what has ended leaves no state behind. */
    void finish() {
      followLayout();
      finishLoads();
      cluster.settle();
      for (PlannedGeneration planned : current) {
        assertThat(sink.standing(planned.id()))
            .isEqualTo(new Message.Standing(planned.id(), true, null));
      }
      redefine(List.of());
      commit();
      cluster.settle();
      assertThat(cluster.storedEntries())
          .as("each store's counters and its inbox's, and the mirror's layout")
          .isEqualTo(2 * (1 + running.partitions()) + 1);
    }

    private static Map<Row, Long> counted(List<Row> rows) {
      return rows.stream().collect(Collectors.groupingBy(row -> row, Collectors.counting()));
    }
  }
}
