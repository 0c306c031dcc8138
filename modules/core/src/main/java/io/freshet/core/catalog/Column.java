package io.freshet.core.catalog;

import io.freshet.core.value.Type;

/** A column of a table or of a query's result. It is {@code nullable} unless known not to be. */
public record Column(String name, Type type, boolean nullable) {}
