/** GROUP BY, and the aggregate functions, from which rows can also be taken away. */
@NullMarked
package io.freshet.topology.operator.aggregate;

import org.jspecify.annotations.NullMarked;
