/** The views' tables: how their rows are laid out, written, published, checked and removed. */
@NullMarked
package io.freshet.jdbc.table;

import org.jspecify.annotations.NullMarked;
