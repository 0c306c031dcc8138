/** The ordered key-value store that holds the mirror and the operators' state. */
@NullMarked
package io.freshet.core.store;

import org.jspecify.annotations.NullMarked;
