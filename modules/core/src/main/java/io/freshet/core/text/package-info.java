/** The text of values, spelled as PostgreSQL spells it, and of the times that only MySQL has. */
@NullMarked
package io.freshet.core.text;

import org.jspecify.annotations.NullMarked;
