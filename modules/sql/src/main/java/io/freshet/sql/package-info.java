/** Turns the views of a file into plans, or into the reasons why they have none. */
@NullMarked
package io.freshet.sql;

import org.jspecify.annotations.NullMarked;
