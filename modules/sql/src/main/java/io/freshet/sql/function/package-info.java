/** The table of functions and operators, and PostgreSQL's rules for choosing among them. */
@NullMarked
package io.freshet.sql.function;

import org.jspecify.annotations.NullMarked;
