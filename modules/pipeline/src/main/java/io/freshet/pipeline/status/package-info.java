/** How a running pipeline's views stand, and waiting until they are fresh. */
@NullMarked
package io.freshet.pipeline.status;

import org.jspecify.annotations.NullMarked;
