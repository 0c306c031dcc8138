/** The change stream: Debezium's engine, replication connection and pgoutput decoder. */
@NullMarked
package io.freshet.postgres.source.debezium;

import org.jspecify.annotations.NullMarked;
