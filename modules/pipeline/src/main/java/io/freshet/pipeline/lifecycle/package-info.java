/** What users do to the views of a running pipeline: refresh, rebuild, change and drop them. */
@NullMarked
package io.freshet.pipeline.lifecycle;

import org.jspecify.annotations.NullMarked;
