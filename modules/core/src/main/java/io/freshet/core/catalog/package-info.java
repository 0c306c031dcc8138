/** What a source knows about its tables, types and queries. */
@NullMarked
package io.freshet.core.catalog;

import org.jspecify.annotations.NullMarked;
