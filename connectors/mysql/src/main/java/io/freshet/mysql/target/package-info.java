/** MySQL and MariaDB as targets. */
@NullMarked
package io.freshet.mysql.target;

import org.jspecify.annotations.NullMarked;
