/** A running pipeline: capture, the topology and the sink writer, from start to stop. */
@NullMarked
package io.freshet.pipeline;

import org.jspecify.annotations.NullMarked;
