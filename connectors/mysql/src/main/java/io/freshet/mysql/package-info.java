/** MySQL and MariaDB: addresses and connections. */
@NullMarked
package io.freshet.mysql;

import org.jspecify.annotations.NullMarked;
