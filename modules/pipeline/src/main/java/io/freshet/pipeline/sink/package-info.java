/** The sink writer: from a group's log to the views' tables, whole epochs at a time. */
@NullMarked
package io.freshet.pipeline.sink;

import org.jspecify.annotations.NullMarked;
