/** The API of a running pipeline, and the client that commands reach it with. */
@NullMarked
package io.freshet.app.http;

import org.jspecify.annotations.NullMarked;
