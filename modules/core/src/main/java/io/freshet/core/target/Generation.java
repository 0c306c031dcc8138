package io.freshet.core.target;

/** One fill of a view, from empty. Ids grow, and are unique within a pipeline. */
public record Generation(long id, ViewTable table) {}
