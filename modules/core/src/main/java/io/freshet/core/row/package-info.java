/** Rows, their weights, and their encoding. */
@NullMarked
package io.freshet.core.row;

import org.jspecify.annotations.NullMarked;
