/** Reads the binary log through Debezium's client, and takes its events apart. */
@NullMarked
package io.freshet.mysql.binlog;

import org.jspecify.annotations.NullMarked;
