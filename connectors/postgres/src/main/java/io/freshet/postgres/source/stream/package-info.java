/** Reads the slot, and turns what a decoder finds in it into a listener's calls. */
@NullMarked
package io.freshet.postgres.source.stream;

import org.jspecify.annotations.NullMarked;
