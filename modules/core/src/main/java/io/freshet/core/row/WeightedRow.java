package io.freshet.core.row;

/** A row that is inserted {@code weight} times, or deleted if the weight is negative. */
public record WeightedRow(Row row, long weight) {}
