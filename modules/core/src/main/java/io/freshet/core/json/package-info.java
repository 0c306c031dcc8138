/** The JSON in which definitions and plans are stored. */
@NullMarked
package io.freshet.core.json;

import org.jspecify.annotations.NullMarked;
