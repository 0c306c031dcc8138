package io.freshet.topology.mirror;

import io.freshet.core.row.Row;

/** A weighted row of a table, with the key under which the mirror holds it. */
@SuppressWarnings("ArrayRecordComponent") // Deltas are never compared.
record Delta(byte[] key, Row row, long weight) {}
