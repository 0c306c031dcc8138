/** Keeps the embedded broker from filling its disk, and brings it back after a full one. */
@NullMarked
package io.freshet.pipeline.disk;

import org.jspecify.annotations.NullMarked;
