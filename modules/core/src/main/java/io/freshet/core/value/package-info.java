/** SQL types, and the Java objects that stand for their values. */
@NullMarked
package io.freshet.core.value;

import org.jspecify.annotations.NullMarked;
