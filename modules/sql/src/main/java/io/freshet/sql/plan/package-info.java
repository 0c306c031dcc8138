/**
 * A view's query as a tree of relational nodes. Plans are stored as JSON, so names here are part of
 * the format.
 */
@NullMarked
package io.freshet.sql.plan;

import org.jspecify.annotations.NullMarked;
