package io.freshet.pipeline.capture;

/** Something that Kafka no longer has of one incarnation of the pipeline. */
public record Loss(int incarnation, String what) {}
