/** Starts and stops each role of a process, as it gains and loses it. */
@NullMarked
package io.freshet.pipeline.roles;

import org.jspecify.annotations.NullMarked;
