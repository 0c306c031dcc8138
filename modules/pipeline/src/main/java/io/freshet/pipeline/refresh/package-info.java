/** Keeps each refresh group on a thread of its own: as the source commits, or when it is due. */
@NullMarked
package io.freshet.pipeline.refresh;

import org.jspecify.annotations.NullMarked;
