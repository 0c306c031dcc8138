/** The entry point. */
@NullMarked
package io.freshet.app;

import org.jspecify.annotations.NullMarked;
