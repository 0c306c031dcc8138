/** Gives up on a connection whose other end has gone silent, however long its statements take. */
@NullMarked
package io.freshet.postgres.silence;

import org.jspecify.annotations.NullMarked;
