/** Joins of all kinds. */
@NullMarked
package io.freshet.topology.operator.join;

import org.jspecify.annotations.NullMarked;
