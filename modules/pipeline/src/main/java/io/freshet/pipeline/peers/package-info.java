/** What the roles of a pipeline know and ask of each other, in one process or across several. */
@NullMarked
package io.freshet.pipeline.peers;

import org.jspecify.annotations.NullMarked;
