/** Real servers for tests: in containers where Docker answers, else embedded. */
@NullMarked
package io.freshet.testing;

import org.jspecify.annotations.NullMarked;
