/** A generation's plan as a graph of operators, and the workers that run it epoch by epoch. */
@NullMarked
package io.freshet.topology.dataflow;

import org.jspecify.annotations.NullMarked;
