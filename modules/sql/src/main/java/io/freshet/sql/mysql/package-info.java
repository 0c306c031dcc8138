/**
 * Types expressions by the rules of MySQL and MariaDB, and asks the source which of them it
 * follows.
 */
@NullMarked
package io.freshet.sql.mysql;

import org.jspecify.annotations.NullMarked;
