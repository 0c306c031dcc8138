/** How and when views are refreshed, and what is recorded of it. */
@NullMarked
package io.freshet.core.refresh;

import org.jspecify.annotations.NullMarked;
