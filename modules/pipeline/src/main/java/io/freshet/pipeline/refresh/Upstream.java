package io.freshet.pipeline.refresh;

import io.freshet.log.definition.Definition;
import io.freshet.pipeline.peers.Peers;
import io.freshet.pipeline.stage.Kafka;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * What the sink works with, besides the targets.
 *
 * @param hasRole whether this process should still be writing
 * @param onShown hears each time that a view goes live
 */
public record Upstream(
    Kafka kafka,
    Peers peers,
    Supplier<Optional<Definition>> definitions,
    BooleanSupplier hasRole,
    Runnable onShown) {}
