/** The SPI of a database that holds views' tables. */
@NullMarked
package io.freshet.core.target;

import org.jspecify.annotations.NullMarked;
