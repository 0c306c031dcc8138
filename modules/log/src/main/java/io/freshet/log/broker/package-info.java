/** The Kafka broker that runs inside the process. */
@NullMarked
package io.freshet.log.broker;

import org.jspecify.annotations.NullMarked;
