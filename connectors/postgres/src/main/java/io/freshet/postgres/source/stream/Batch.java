package io.freshet.postgres.source.stream;

import io.freshet.core.source.ChangeListener;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What one poll read.
 *
 * @param events calls to make on the listener, in order
 * @param fault what ended the stream after those, if anything did
 */
public record Batch(List<Consumer<ChangeListener>> events, @Nullable RuntimeException fault) {}
