/**
 * Decides, from the views file and the source's catalog, which tables are loaded and which
 * generations start.
 */
@NullMarked
package io.freshet.pipeline.views;

import org.jspecify.annotations.NullMarked;
