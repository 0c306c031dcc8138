/** Freshet's own tables in a target. An error here is the target's, and never blames a view. */
@NullMarked
package io.freshet.jdbc.books;

import org.jspecify.annotations.NullMarked;
