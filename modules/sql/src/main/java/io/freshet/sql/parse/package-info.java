/**
 * A query's tokens as a Calcite syntax tree. What Calcite lacks or reads otherwise than the source
 * is first respelled as a {@link Form}.
 */
@NullMarked
package io.freshet.sql.parse;

import org.jspecify.annotations.NullMarked;
