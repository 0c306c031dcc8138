/** Work that needs no running pipeline: checking what one would run on, and removing one. */
@NullMarked
package io.freshet.pipeline.upkeep;

import org.jspecify.annotations.NullMarked;
