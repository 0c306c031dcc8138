/**
 * Reads as much of MySQL's statements as the connector needs: their tokens, and the names in them.
 */
@NullMarked
package io.freshet.mysql.text;

import org.jspecify.annotations.NullMarked;
