/**
 * Has the source run the queries of complete views, and writes their results to the groups' logs.
 */
@NullMarked
package io.freshet.pipeline.results;

import org.jspecify.annotations.NullMarked;
