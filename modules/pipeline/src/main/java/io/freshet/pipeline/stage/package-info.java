/** The threads on which capture and the sink writer run, and how they try again. */
@NullMarked
package io.freshet.pipeline.stage;

import org.jspecify.annotations.NullMarked;
