/** Captures PostgreSQL's changes: the publication, the slot, snapshots and checks. */
@NullMarked
package io.freshet.postgres.source;

import org.jspecify.annotations.NullMarked;
