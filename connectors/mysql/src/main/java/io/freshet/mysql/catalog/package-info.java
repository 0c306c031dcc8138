/** What MySQL and MariaDB say of their tables, types and queries. */
@NullMarked
package io.freshet.mysql.catalog;

import org.jspecify.annotations.NullMarked;
