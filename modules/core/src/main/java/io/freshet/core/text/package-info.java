/** The text of values, spelled as PostgreSQL spells it. */
@NullMarked
package io.freshet.core.text;

import org.jspecify.annotations.NullMarked;
