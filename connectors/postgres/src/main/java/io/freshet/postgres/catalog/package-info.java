/** Reads tables, types and the shape of queries from PostgreSQL's system catalogs. */
@NullMarked
package io.freshet.postgres.catalog;

import org.jspecify.annotations.NullMarked;
