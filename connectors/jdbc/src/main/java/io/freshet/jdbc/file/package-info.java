/** What the databases share that live in a file and run inside this process. */
@NullMarked
package io.freshet.jdbc.file;

import org.jspecify.annotations.NullMarked;
