/** The demo's shop: a PostgreSQL server of its own, traffic, and a board that shows the views. */
@NullMarked
package io.freshet.app.demo;

import org.jspecify.annotations.NullMarked;
