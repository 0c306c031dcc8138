/** Holds the views' tables against the source's own answers. */
@NullMarked
package io.freshet.pipeline.verify;

import org.jspecify.annotations.NullMarked;
