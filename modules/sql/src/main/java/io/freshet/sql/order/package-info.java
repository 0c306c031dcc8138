/** SQL's equality and order, as comparators and as keys for a store. */
@NullMarked
package io.freshet.sql.order;

import org.jspecify.annotations.NullMarked;
