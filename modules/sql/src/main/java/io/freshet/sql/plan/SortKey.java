package io.freshet.sql.plan;

/** One column of an order. */
public record SortKey(int column, boolean descending, boolean nullsFirst) {}
