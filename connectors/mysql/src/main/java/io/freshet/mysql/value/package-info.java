/** Turns what the server sends, in results and in the binary log, into the same values. */
@NullMarked
package io.freshet.mysql.value;

import org.jspecify.annotations.NullMarked;
