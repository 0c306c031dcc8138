package io.freshet.pipeline.capture;

import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.TableName;
import io.freshet.core.row.Row;
import io.freshet.core.source.Change;
import io.freshet.core.source.ChangeListener;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Position;
import io.freshet.core.source.Snapshot;
import io.freshet.log.definition.MirroredTable;
import io.freshet.log.definition.WatchedTable;
import io.freshet.log.frame.Message;
import io.freshet.pipeline.views.Renewal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gathers what the stream and the load bring, for the thread that writes frames. Whatever has
 * committed while the last frame was being written becomes the next epoch, so epochs are small when
 * traffic is light and grow under a backlog. A full buffer blocks those who fill it.
 */
final class Outgoing implements ChangeListener {
  /** Of heap. A frame takes about a fifth of that. */
  private static final long MAX_BYTES = 4 << 20;

  /**
   * A frame has a commit after about so much. The mirror joins them when it can take more, which a
   * process that has just started cannot.
   */
  private static final long RUN_BYTES = 128 << 10;

  private static final long NO_TRANSACTION = 0;

  /**
   * A frame to write.
   *
   * @param oldest when the first of its whole transactions committed; null if it has none
   */
  record Frame(
      List<Message> messages,
      Message.Bookmark bookmark,
      @Nullable Instant oldest,
      long loadedRows) {}

  /** Changes by table. Their order across tables means nothing within an epoch. */
  private static final class Changes {
    final Map<Long, List<Change>> byTable = new LinkedHashMap<>();
    long bytes;

    void moveTo(Changes other) {
      byTable.forEach((table, changes) -> other.of(table).addAll(changes));
      other.bytes += bytes;
      clear();
    }

    void moveTo(List<Message> messages) {
      byTable.forEach((table, changes) -> messages.add(new Message.Changes(table, changes)));
      clear();
    }

    List<Change> of(long table) {
      return byTable.computeIfAbsent(table, unused -> new ArrayList<>());
    }

    private void clear() {
      byTable.clear();
      bytes = 0;
    }
  }

  private final Map<TableName, Long> tableIds = new HashMap<>();
  private final Changes whole = new Changes();
  private final Changes open = new Changes();

  /** Runs of whole transactions that came before those, each with its commit. */
  private final List<Message> runs = new ArrayList<>();

  private long runsBytes;
  private final List<Message.Load> loads = new ArrayList<>();
  private final Map<Long, Padding> paddings = new HashMap<>();
  private Renewal misfits = Renewal.NONE;

  /** The bookmark of the last frame that was taken. */
  private Message.Bookmark bookmark;

  /** By table, how many changes of the bookmark's transaction will come again. */
  private final Map<Long, Long> toSkip;

  private final Watch watch;
  private final Marks marks = new Marks();

  /** That of the bookmark's loading tables. Until it is known, it shows every transaction. */
  private @Nullable Cut cut;

  /** The loading tables that have been read to their end. */
  private final List<Long> read = new ArrayList<>();

  /** The cuts at which an epoch must end, in their order. */
  private final Deque<Cut> probes = new ArrayDeque<>();

  /** The end of the next epoch, while the stream stands at one of those. */
  private Message.@Nullable Commit probed;

  private boolean watchHasNews;
  private long transaction = NO_TRANSACTION;
  private boolean cutShowsTransaction;
  private Position position;
  private @Nullable Instant oldest;
  private @Nullable Instant newest;

  private @Nullable RuntimeException failure;
  private boolean closed;

  Outgoing(List<MirroredTable> tables, List<WatchedTable> watched, Message.Bookmark start) {
    tables.forEach(table -> tableIds.put(table.table().name(), table.id()));
    tables.stream()
        .filter(table -> !table.retired().isEmpty())
        .forEach(table -> paddings.put(table.id(), new Padding(table)));
    this.bookmark = start;
    this.position = start.position();
    this.toSkip = new HashMap<>(start.sent());
    this.watch = new Watch(watched, start.changed());
  }

  @Override
  public synchronized void begin(long id) {
    while (!probes.isEmpty() && !probes.element().includes(id)) {
      Cut probe = probes.remove();
      probed = new Message.Commit(probe.position().order(), probe.time(), true);
      notifyAll();
      awaitRoom(() -> probed == null);
    }
    transaction = id;
    cutShowsTransaction = cut == null || cut.includes(id);
  }

  @Override
  public synchronized void change(TableName name, Change change) {
    watch.touch(name);
    Long table = tableIds.get(name);
    if (table == null || loadShows(table) || skips(table)) {
      return;
    }
    awaitRoom(() -> heldBytes() < MAX_BYTES);
    if (!closed) {
      Padding padding = paddings.get(table);
      open.of(table).add(padding == null ? change : padding.of(change));
      open.bytes += change.footprint();
      if (heldBytes() >= MAX_BYTES) {
        notifyAll();
      }
    }
  }

  @Override
  public synchronized void commit(Position end, Instant time) {
    // No epoch may end between the parts of a transaction that was cut short by a crash.
    if (closed || (isPartlySent() && transaction != bookmark.transaction())) {
      return;
    }
    if (whole.bytes >= RUN_BYTES) {
      runsBytes += whole.bytes;
      whole.moveTo(runs);
      runs.add(new Message.Commit(position.order(), requireNonNull(newest), false));
    }
    open.moveTo(whole);
    toSkip.clear();
    watchHasNews |= watch.commit(transaction, end.order());
    position = end;
    oldest = oldest == null ? time : oldest;
    newest = time;
    notifyAll();
  }

  @Override
  public synchronized void misfit(TableName name, Set<String> columns) {
    Long table = tableIds.get(name);
    if (table != null && !loadShows(table)) {
      misfits =
          misfits.and(
              columns.isEmpty()
                  ? Renewal.ofTables(List.of(table))
                  : Renewal.ofColumns(table, columns));
      close();
    }
  }

  @Override
  public synchronized void failed(RuntimeException fault) {
    if (!closed) {
      failure = fault;
      close();
    }
  }

  /** Adds rows of a load, once the last have been taken. Returns false if that will never be. */
  synchronized boolean load(long table, List<Row> rows) {
    awaitRoom(loads::isEmpty);
    loads.add(new Message.Load(table, rows));
    notifyAll();
    return !closed;
  }

  /** Gives the loading tables their cut, which shows every transaction so far. */
  synchronized void startLoad(Cut taken) {
    cut = taken;
    for (long table : bookmark.loading()) {
      if (watch.has(table)) {
        watch.note(table, taken.position().order());
        read.add(table);
      }
    }
  }

  /** Has an epoch end at a cut that shows every transaction so far. */
  synchronized void endEpochAt(Cut probe) {
    probes.add(probe);
  }

  synchronized long shownThrough(List<Long> tables, Snapshot snapshot, long streamed) {
    return watch.shownThrough(tables, snapshot, streamed);
  }

  synchronized void finishLoad(long table) {
    read.add(table);
    notifyAll();
  }

  /**
   * Writes a mark, and asks for an epoch at or after it. Transactions without changes end none
   * otherwise, or a target in the source's database would feed the pipeline its own commits for
   * ever.
   */
  Position mark(Supplier<Position> writer, boolean forAll) {
    int announcements = forAll ? 1 : 0;
    synchronized (this) {
      marks.announce(announcements);
    }
    try {
      Position mark = writer.get();
      synchronized (this) {
        marks.add(mark.order(), forAll);
        notifyAll();
      }
      return mark;
    } finally {
      synchronized (this) {
        marks.announce(-announcements);
      }
    }
  }

  /** Lets changes gather for a time, unless that would hold up whoever brings them. */
  synchronized void gather(Duration time) throws InterruptedException {
    long deadline = System.nanoTime() + time.toNanos();
    while (!closed
        && loads.isEmpty()
        && probed == null
        && heldBytes() < MAX_BYTES
        && System.nanoTime() - deadline < 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
  }

  /** Waits for a frame's worth. Returns null if the time passes first, or once closed. */
  synchronized @Nullable Frame take(Duration timeout) throws InterruptedException {
    long deadline = System.nanoTime() + timeout.toNanos();
    while (!closed && !hasFrame() && System.nanoTime() - deadline < 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    if (closed || !hasFrame()) {
      return null;
    }
    notifyAll();
    List<Message> messages = new ArrayList<>(loads);
    long loadedRows = loads.stream().mapToLong(load -> load.rows().size()).sum();
    loads.clear();
    Instant first = hasEpoch() ? oldest : null;
    if (hasEpoch()) {
      takeEpoch(messages);
    } else if (open.bytes >= MAX_BYTES) {
      takePart(messages);
    }
    if (canFinishLoad()) {
      read.stream()
          .filter(table -> !watch.has(table))
          .forEach(table -> messages.add(new Message.Loaded(table)));
      bookmark =
          bookmark.withLoading(
              bookmark.loading().stream().filter(table -> !read.contains(table)).toList());
      read.clear();
    }
    messages.add(bookmark);
    return new Frame(messages, bookmark, first, loadedRows);
  }

  synchronized void close() {
    closed = true;
    notifyAll();
  }

  synchronized void throwIfFailed() {
    if (failure != null) {
      throw failure;
    }
  }

  synchronized boolean isClosed() {
    return closed;
  }

  /** What the log no longer tells the truth of. */
  synchronized Renewal misfits() {
    return misfits;
  }

  private void takeEpoch(List<Message> messages) {
    messages.addAll(runs);
    runs.clear();
    runsBytes = 0;
    whole.moveTo(messages);
    boolean forAll = marks.reach(position.order());
    messages.add(
        probed != null
            ? probed
            : new Message.Commit(position.order(), requireNonNull(newest), forAll));
    bookmark =
        new Message.Bookmark(
            position, bookmark.loading(), NO_TRANSACTION, Map.of(), watch.changed());
    probed = null;
    watchHasNews = false;
    oldest = null;
    newest = null;
  }

  /** Takes what has come of a transaction that is too large to hold. */
  private void takePart(List<Message> messages) {
    Map<Long, Long> sent = new HashMap<>(bookmark.sent());
    open.byTable.forEach((table, changes) -> sent.merge(table, (long) changes.size(), Long::sum));
    open.moveTo(messages);
    bookmark =
        new Message.Bookmark(
            bookmark.position(), bookmark.loading(), transaction, sent, bookmark.changed());
  }

  private long heldBytes() {
    return runsBytes + whole.bytes + open.bytes;
  }

  private boolean hasFrame() {
    return !loads.isEmpty() || hasEpoch() || open.bytes >= MAX_BYTES || canFinishLoad();
  }

  private boolean hasEpoch() {
    return probed != null
        || (newest != null
            && (!whole.byTable.isEmpty()
                || !runs.isEmpty()
                || watchHasNews
                || !bookmark.sent().isEmpty()
                || open.bytes >= MAX_BYTES
                || marks.anyThrough(position.order())));
  }

  /** The loaded rows agree with the other tables only once the stream has come to the cut. */
  private boolean canFinishLoad() {
    return cut != null
        && !read.isEmpty()
        && loads.isEmpty()
        && marks.reached() >= cut.position().order();
  }

  private boolean isPartlySent() {
    return newest == null && !bookmark.sent().isEmpty();
  }

  private boolean loadShows(long table) {
    return cutShowsTransaction && bookmark.loading().contains(table);
  }

  private boolean skips(long table) {
    if (toSkip.isEmpty()
        || transaction != bookmark.transaction()
        || toSkip.getOrDefault(table, 0L) == 0) {
      return false;
    }
    toSkip.merge(table, -1L, Long::sum);
    return true;
  }

  private void awaitRoom(BooleanSupplier hasRoom) {
    try {
      while (!closed && !hasRoom.getAsBoolean()) {
        wait();
      }
    } catch (InterruptedException e) {
      // The change in hand is dropped, so nothing after it may be written.
      Thread.currentThread().interrupt();
      close();
    }
  }
}
