package io.freshet.core.value;

/** A span of time. Its three parts do not convert into each other. */
public record Interval(int months, int days, long micros) {}
