/** The PostgreSQL connector, and the connections that its source and its target share. */
@NullMarked
package io.freshet.postgres;

import org.jspecify.annotations.NullMarked;
