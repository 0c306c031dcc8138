/** The messages in Freshet's topics, and the Avro frames that carry them. */
@NullMarked
package io.freshet.log.frame;

import org.jspecify.annotations.NullMarked;
