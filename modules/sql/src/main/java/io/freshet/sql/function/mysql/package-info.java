/** MySQL's functions and operators as a plan runs them, and what its types mean to them. */
@NullMarked
package io.freshet.sql.function.mysql;

import org.jspecify.annotations.NullMarked;
