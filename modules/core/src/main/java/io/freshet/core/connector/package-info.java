/** How a database's connector is found and addressed. */
@NullMarked
package io.freshet.core.connector;

import org.jspecify.annotations.NullMarked;
