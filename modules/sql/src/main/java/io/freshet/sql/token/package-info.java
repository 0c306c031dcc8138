/** SQL text as PostgreSQL splits it into tokens, with their places in the file. */
@NullMarked
package io.freshet.sql.token;

import org.jspecify.annotations.NullMarked;
