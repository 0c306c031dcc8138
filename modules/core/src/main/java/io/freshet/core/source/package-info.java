/** The SPI of a database whose changes are captured. */
@NullMarked
package io.freshet.core.source;

import org.jspecify.annotations.NullMarked;
