/**
 * Builds plans without correlation from steps whose expressions name columns by number, and may
 * hold outer columns, subqueries and the clock.
 */
@NullMarked
package io.freshet.sql.algebra;

import org.jspecify.annotations.NullMarked;
