/** The commands, one a class. */
@NullMarked
package io.freshet.app.command;

import org.jspecify.annotations.NullMarked;
