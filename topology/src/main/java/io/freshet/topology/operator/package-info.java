/**
 * Operators, which turn a change of their input into the change of their output. They know nothing
 * of Kafka.
 */
@NullMarked
package io.freshet.topology.operator;

import org.jspecify.annotations.NullMarked;
