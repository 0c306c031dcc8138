/** Errors that users read: what went wrong, how to mend it, and a stable code. */
@NullMarked
package io.freshet.core.error;

import org.jspecify.annotations.NullMarked;
