/**
 * The mirror holds each captured table's current rows, turns changes into weighted rows, and fills
 * new generations.
 */
@NullMarked
package io.freshet.topology.mirror;

import org.jspecify.annotations.NullMarked;
