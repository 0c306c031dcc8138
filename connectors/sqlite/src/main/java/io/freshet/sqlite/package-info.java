/** SQLite as a target. */
@NullMarked
package io.freshet.sqlite;

import org.jspecify.annotations.NullMarked;
