/** The server of the API, the dashboard and the probes, and the client that commands use. */
@NullMarked
package io.freshet.app.http;

import org.jspecify.annotations.NullMarked;
