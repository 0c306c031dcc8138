/** The structures that operators keep in their stores. */
@NullMarked
package io.freshet.topology.operator.state;

import org.jspecify.annotations.NullMarked;
