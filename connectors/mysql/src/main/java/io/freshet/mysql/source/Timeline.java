package io.freshet.mysql.source;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/**
 * Gives places in the log their order, and keeps the marks.
 *
 * <p>Nothing is written to the source, so a mark is a transaction that the stream makes up. To give
 * it an order of its own, each mark shifts the order of all that follows by one: an order is a
 * place's rank plus the shift there. A position holds both, and so carries the shift over a
 * restart. When the server starts its log anew, the shift leaps, so that order never goes back.
 */
final class Timeline {
  /** A made-up transaction, after the real one that ends at its rank. */
  record Mark(long rank, long shift, Instant time) {}

  /** The latest last. */
  private final Deque<Mark> marks = new ArrayDeque<>();

  /** The shift before the first mark. */
  private long base;

  /** The highest rank that has been given an order, which no new mark may change. */
  private long frontier;

  /** Adds a mark at or after a rank, and returns its order. */
  synchronized long mark(long rank, Instant time) {
    frontier = Math.max(frontier, rank);
    marks.add(new Mark(frontier, latestShift() + 1, time));
    return frontier + latestShift();
  }

  /** The order of the transaction that ends at a rank. */
  synchronized long commit(long rank) {
    frontier = Math.max(frontier, rank);
    return rank + shiftThrough(rank - 1);
  }

  /** The order of a rank, after the marks that are there so far. */
  synchronized long cut(long rank) {
    frontier = Math.max(frontier, rank);
    return rank + shiftThrough(rank);
  }

  /** The last mark at or before a rank. */
  synchronized Optional<Mark> markThrough(long rank) {
    for (Iterator<Mark> back = marks.descendingIterator(); back.hasNext(); ) {
      Mark mark = back.next();
      if (mark.rank() <= rank) {
        return Optional.of(mark);
      }
    }
    return Optional.empty();
  }

  synchronized long frontier() {
    return frontier;
  }

  /** Goes on from a position, which may have been given its order by another process. */
  synchronized void resume(long rank, long order) {
    long shift = order - rank;
    frontier = Math.max(frontier, rank);
    if (shift < shiftThrough(rank - 1) || shift > shiftThrough(rank)) {
      List<Mark> waiting = marks.stream().filter(mark -> mark.rank() >= rank).toList();
      marks.clear();
      base = shift;
      waiting.forEach(
          mark ->
              marks.add(
                  new Mark(mark.rank(), Math.max(mark.shift(), latestShift() + 1), mark.time())));
    }
  }

  /** Starts anew at a rank, after an order and all that were given. */
  synchronized void restart(long rank, long after) {
    base = Math.max(latestShift(), Math.max(after, frontier + latestShift()) + 1 - rank);
    marks.clear();
    frontier = rank;
  }

  /** Lets go of the marks up to an order, before which no stream will start. */
  synchronized void forget(long order) {
    while (!marks.isEmpty() && marks.element().rank() + marks.element().shift() <= order) {
      base = marks.remove().shift();
    }
  }

  private long shiftThrough(long rank) {
    return markThrough(rank).map(Mark::shift).orElse(base);
  }

  private long latestShift() {
    return marks.isEmpty() ? base : marks.getLast().shift();
  }
}
