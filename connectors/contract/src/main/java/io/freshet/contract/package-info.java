/** The tests that every source and every target must pass. */
@NullMarked
package io.freshet.contract;

import org.jspecify.annotations.NullMarked;
