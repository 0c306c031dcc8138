/** Window functions, which are kept fresh by sweeping over the rows that a change can reach. */
@NullMarked
package io.freshet.topology.operator.window;

import org.jspecify.annotations.NullMarked;
