/** A pipeline's topics: their names and settings, and how frames are written, read and trimmed. */
@NullMarked
package io.freshet.log.topic;

import org.jspecify.annotations.NullMarked;
