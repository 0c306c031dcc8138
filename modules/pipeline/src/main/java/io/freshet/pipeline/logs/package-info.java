/** Who has read how far in each log, and the trimming that follows from it. */
@NullMarked
package io.freshet.pipeline.logs;

import org.jspecify.annotations.NullMarked;
