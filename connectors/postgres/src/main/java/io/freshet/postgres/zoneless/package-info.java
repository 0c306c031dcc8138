/** Sockets that keep the driver from naming the JVM's time zone when it logs in. */
@NullMarked
package io.freshet.postgres.zoneless;

import org.jspecify.annotations.NullMarked;
