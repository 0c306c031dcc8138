/** Compares a view's rows with the source's own answer, allowing for what SQL leaves open. */
@NullMarked
package io.freshet.sql.answer;

import org.jspecify.annotations.NullMarked;
