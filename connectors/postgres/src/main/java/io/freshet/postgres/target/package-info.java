/** PostgreSQL as a target: the views' tables, and the schema {@code _freshet} that tracks them. */
@NullMarked
package io.freshet.postgres.target;

import org.jspecify.annotations.NullMarked;
