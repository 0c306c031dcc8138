/** How the processes of a pipeline share out its roles and call each other, through Kafka alone. */
@NullMarked
package io.freshet.log.call;

import org.jspecify.annotations.NullMarked;
