/** The Kafka Streams application that runs the tasks, exactly once, on RocksDB. */
@NullMarked
package io.freshet.topology.streams;

import org.jspecify.annotations.NullMarked;
