/**
 * Small passes that rewrite a plan so that it keeps less state, and what is certain of its rows.
 */
@NullMarked
package io.freshet.sql.optimize;

import org.jspecify.annotations.NullMarked;
