/**
 * The threads on which the stages run, how they try again, and their ways to Kafka and the targets.
 */
@NullMarked
package io.freshet.pipeline.stage;

import org.jspecify.annotations.NullMarked;
