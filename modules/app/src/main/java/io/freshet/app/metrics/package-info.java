/** A process's figures in the format of Prometheus. */
@NullMarked
package io.freshet.app.metrics;

import org.jspecify.annotations.NullMarked;
