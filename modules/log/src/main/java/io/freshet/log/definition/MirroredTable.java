package io.freshet.log.definition;

import io.freshet.core.catalog.Table;

/** One load of a table, and the changes after it. Loading a table again gives it a new id. */
public record MirroredTable(long id, Table table) {}
