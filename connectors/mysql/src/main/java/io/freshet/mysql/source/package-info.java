/** MySQL and MariaDB as sources: their checks, snapshots and stream of changes. */
@NullMarked
package io.freshet.mysql.source;

import org.jspecify.annotations.NullMarked;
