/** Decodes pgoutput without Debezium. */
@NullMarked
package io.freshet.postgres.source.direct;

import org.jspecify.annotations.NullMarked;
