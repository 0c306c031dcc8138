package io.freshet.pipeline.capture;

import io.freshet.core.source.Source;
import io.freshet.pipeline.stage.Kafka;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * What capture works with.
 *
 * @param mayAlter whether it may alter the tables that need it
 * @param loadRate how many rows a second a load may read; 0 for any number
 * @param hasRole whether this process should still be capturing
 * @param hindrance why Kafka must not be given more changes just now
 */
public record Origin(
    Source source,
    Kafka kafka,
    Gaps gaps,
    int partitions,
    boolean mayAlter,
    long loadRate,
    BooleanSupplier hasRole,
    Supplier<Optional<String>> hindrance) {}
