/**
 * Splits whatever exceeds Kafka's message limit: frames, and store entries on their way to a
 * changelog.
 */
@NullMarked
package io.freshet.log.split;

import org.jspecify.annotations.NullMarked;
