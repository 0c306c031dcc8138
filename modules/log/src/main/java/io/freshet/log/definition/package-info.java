/**
 * What a pipeline captures and computes. It travels in the log, so every task sees a change to it
 * at the same point.
 */
@NullMarked
package io.freshet.log.definition;

import org.jspecify.annotations.NullMarked;
