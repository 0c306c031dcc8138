package io.freshet.pipeline.capture;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The places at or after which an epoch is asked for. Its owner's lock guards it. */
final class Marks {
  /** Each with whether every group is to hear of that epoch. */
  private final NavigableMap<Long, Boolean> marks = new TreeMap<>();

  /**
   * Marks for every group that are being written. The stream may bring one before its place is
   * known.
   */
  private int underWay;

  private long reached = Long.MIN_VALUE;

  void announce(int more) {
    underWay += more;
  }

  void add(long position, boolean forAll) {
    if (position > reached) {
      marks.merge(position, forAll, Boolean::logicalOr);
    }
  }

  boolean anyThrough(long position) {
    return marks.floorKey(position) != null;
  }

  /** An epoch ends here. Returns whether every group is to hear of it. */
  boolean reach(long position) {
    reached = position;
    Map<Long, Boolean> met = marks.headMap(position, true);
    boolean forAll = underWay > 0 || met.containsValue(true);
    met.clear();
    return forAll;
  }

  /** The position of the last epoch. */
  long reached() {
    return reached;
  }
}
