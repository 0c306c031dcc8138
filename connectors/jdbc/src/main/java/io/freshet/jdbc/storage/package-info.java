/** How a target's columns hold the values of a view, without loss. */
@NullMarked
package io.freshet.jdbc.storage;

import org.jspecify.annotations.NullMarked;
