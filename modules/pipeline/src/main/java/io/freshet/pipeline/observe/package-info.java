/** A pipeline's figures, now and over time, for the dashboard and the metrics. */
@NullMarked
package io.freshet.pipeline.observe;

import org.jspecify.annotations.NullMarked;
