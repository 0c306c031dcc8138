/** Capture: from the source's log and snapshots to the changes topic. */
@NullMarked
package io.freshet.pipeline.capture;

import org.jspecify.annotations.NullMarked;
