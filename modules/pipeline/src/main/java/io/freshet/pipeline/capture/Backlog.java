package io.freshet.pipeline.capture;

import java.time.Instant;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What capture has written that later stages may not have reached, for telling lag and progress.
 */
public final class Backlog {
  /** Past this many entries, new ones are left out: the oldest decide the lag. */
  private static final int MAX_ENTRIES = 100_000;

  private final NavigableMap<Long, Instant> oldestByPosition = new TreeMap<>();
  private final NavigableMap<Long, Long> loadedRowsByOffset = new TreeMap<>();
  private final Intake intake = new Intake();
  private long loadedRows;
  private long expectedRows;
  private long bookmarkOffset;
  private long knownFrom = Long.MAX_VALUE;
  private @Nullable Instant awaitingCutSince;

  /**
   * When the oldest transaction after a position committed, if there is one that capture has read.
   * Of one that an earlier capture read, only a bound is known.
   */
  public synchronized Optional<Instant> oldestAfter(long position, Instant bound) {
    return position < knownFrom
        ? Optional.of(bound)
        : Optional.ofNullable(oldestByPosition.higherEntry(position)).map(Map.Entry::getValue);
  }

  /** A session begins at a position. Its topic may be a new one. */
  synchronized void begin(long position) {
    bookmarkOffset = 0;
    knownFrom = knownFrom == Long.MAX_VALUE ? position : Math.min(knownFrom, position);
  }

  /** Lets go of what the target has. */
  public synchronized void forgetThrough(long position) {
    oldestByPosition.headMap(position, true).clear();
    intake.forgetThrough(position);
  }

  public Intake intake() {
    return intake;
  }

  /** How many rows of the load lie before an offset of the changes topic. */
  public synchronized long loadedRowsBefore(long offset) {
    Map.Entry<Long, Long> last = loadedRowsByOffset.lowerEntry(offset);
    if (last == null) {
      return 0;
    }
    loadedRowsByOffset.headMap(last.getKey(), false).clear();
    return last.getValue();
  }

  /** About how many rows the load has in all. */
  public synchronized long expectedRows() {
    return Math.max(expectedRows, loadedRows);
  }

  /** Where the last frame starts; 0 until one is written. */
  public synchronized long bookmarkOffset() {
    return bookmarkOffset;
  }

  /** Since when a load has been waiting for the source's open transactions, if one is. */
  public synchronized Optional<Instant> awaitingCutSince() {
    return Optional.ofNullable(awaitingCutSince);
  }

  synchronized void awaitCut(Instant since) {
    awaitingCutSince = since;
  }

  /** A load that was given up may end its wait after the next one has begun its own. */
  synchronized void endWaitForCut(Instant since) {
    if (since.equals(awaitingCutSince)) {
      awaitingCutSince = null;
    }
  }

  /** How many of the load's frames start at or after an offset. */
  synchronized int loadFramesFrom(long offset) {
    return loadedRowsByOffset.tailMap(offset).size();
  }

  synchronized void startLoad(long estimate) {
    loadedRowsByOffset.clear();
    loadedRows = 0;
    expectedRows = estimate;
  }

  synchronized void add(Outgoing.Frame frame, long offset) {
    bookmarkOffset = offset;
    intake.add(frame.messages());
    Instant oldest = frame.oldest();
    if (oldest != null && oldestByPosition.size() < MAX_ENTRIES) {
      oldestByPosition.put(frame.bookmark().position().order(), oldest);
    }
    loadedRows += frame.loadedRows();
    if (frame.loadedRows() > 0) {
      loadedRowsByOffset.put(offset, loadedRows);
    }
    if (frame.bookmark().loading().isEmpty()) {
      expectedRows = loadedRows;
    }
  }
}
