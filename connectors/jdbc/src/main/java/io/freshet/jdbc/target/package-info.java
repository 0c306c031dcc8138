/** The target SPI, for any database that the engine package can describe. */
@NullMarked
package io.freshet.jdbc.target;

import org.jspecify.annotations.NullMarked;
