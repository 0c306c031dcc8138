/** A call whose answer is lines of text, whatever carries it. */
@NullMarked
package io.freshet.core.call;

import org.jspecify.annotations.NullMarked;
