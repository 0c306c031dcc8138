/** SQL text as the source splits it into tokens, with their places in the file. */
@NullMarked
package io.freshet.sql.token;

import org.jspecify.annotations.NullMarked;
