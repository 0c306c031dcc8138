/** What the connectors that speak JDBC share. */
@NullMarked
package io.freshet.jdbc;

import org.jspecify.annotations.NullMarked;
