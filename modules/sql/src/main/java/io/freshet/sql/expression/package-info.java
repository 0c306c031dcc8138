/** Scalar expressions, evaluated as the source would. */
@NullMarked
package io.freshet.sql.expression;

import org.jspecify.annotations.NullMarked;
