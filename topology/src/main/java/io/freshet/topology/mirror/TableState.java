package io.freshet.topology.mirror;

import io.freshet.log.definition.MirroredTable;

/**
 * How a mirrored table stands.
 *
 * @param loaded whether all rows of its load have come
 * @param diverged whether a change has met no row, after which only a new load helps
 * @param truncatedTo the key at which a TRUNCATE goes on, in hex; empty if none is under way
 */
record TableState(MirroredTable table, boolean loaded, boolean diverged, String truncatedTo) {
  long id() {
    return table.id();
  }

  TableState asLoaded() {
    return new TableState(table, true, diverged, truncatedTo);
  }

  TableState asDiverged() {
    return new TableState(table, loaded, true, truncatedTo);
  }

  TableState withTruncatedTo(String key) {
    return new TableState(table, loaded, diverged, key);
  }
}
