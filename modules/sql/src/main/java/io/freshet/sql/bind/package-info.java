/**
 * Gives the names and expressions of a syntax tree their meaning in the source, and so builds a
 * view's plan.
 */
@NullMarked
package io.freshet.sql.bind;

import org.jspecify.annotations.NullMarked;
