/** The sink writer: from the deltas topic to the views' tables, whole epochs at a time. */
@NullMarked
package io.freshet.pipeline.sink;

import org.jspecify.annotations.NullMarked;
