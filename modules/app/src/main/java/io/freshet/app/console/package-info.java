/** What the user sees and does at the terminal: output, logs, progress and signals. */
@NullMarked
package io.freshet.app.console;

import org.jspecify.annotations.NullMarked;
