/** Writes the source's own materialized views as a views file. */
@NullMarked
package io.freshet.sql.importing;

import org.jspecify.annotations.NullMarked;
