/** Plans in words, for users. */
@NullMarked
package io.freshet.sql.explain;

import org.jspecify.annotations.NullMarked;
