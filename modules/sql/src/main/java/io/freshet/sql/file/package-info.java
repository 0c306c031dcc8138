/** The views file: its statements, up to the text of each query. */
@NullMarked
package io.freshet.sql.file;

import org.jspecify.annotations.NullMarked;
