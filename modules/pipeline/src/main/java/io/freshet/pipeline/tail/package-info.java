/** Shows a view's deltas as they come. */
@NullMarked
package io.freshet.pipeline.tail;

import org.jspecify.annotations.NullMarked;
