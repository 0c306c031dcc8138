/**
 * What the mirror and the workers share: bounded pieces of work, and the state that lets them stop
 * and go on.
 */
@NullMarked
package io.freshet.topology.task;

import org.jspecify.annotations.NullMarked;
