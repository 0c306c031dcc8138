package io.freshet.log.definition;

import io.freshet.core.catalog.Table;

/**
 * A table of which capture notes only when it last changed. It gets a new id, which counts as a
 * change, whenever the log may have missed one.
 */
public record WatchedTable(long id, Table table) {}
