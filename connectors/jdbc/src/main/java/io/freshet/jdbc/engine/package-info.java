/**
 * What a database supplies to be a target: sessions, DDL, a bulk path, and the meaning of its
 * errors.
 */
@NullMarked
package io.freshet.jdbc.engine;

import org.jspecify.annotations.NullMarked;
