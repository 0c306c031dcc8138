/** What every target must do, as tests that each connector inherits. */
@NullMarked
package io.freshet.contract.target;

import org.jspecify.annotations.NullMarked;
