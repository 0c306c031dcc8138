package io.freshet.topology.operator;

import io.freshet.core.row.WeightedRow;
import io.freshet.core.value.Bytes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of a batch that are still to be done, and how far the first of them has come. */
public record Remainder(List<WeightedRow> batch, @Nullable Bytes cursor) {}
