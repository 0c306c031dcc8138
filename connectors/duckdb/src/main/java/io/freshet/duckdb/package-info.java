/** DuckDB as a target. */
@NullMarked
package io.freshet.duckdb;

import org.jspecify.annotations.NullMarked;
