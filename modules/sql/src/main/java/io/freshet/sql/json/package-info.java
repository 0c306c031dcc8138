/** Reads and writes the text of json and jsonb values. */
@NullMarked
package io.freshet.sql.json;

import org.jspecify.annotations.NullMarked;
