package io.freshet.pipeline.observe;

import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The last values of one figure, by the number of their sample. One that is not known is NaN. */
final class Series {
  private final float[] values;
  private @Nullable Long lastCount;

  Series(int capacity) {
    values = new float[capacity];
    Arrays.fill(values, Float.NaN);
  }

  void set(long sample, @Nullable Long value) {
    values[slot(sample)] = value == null ? Float.NaN : value.floatValue();
  }

  /** Stores how fast a count has grown. One that has fallen has started anew, from zero. */
  void setRate(long sample, @Nullable Long count, double seconds) {
    values[slot(sample)] =
        count == null || lastCount == null
            ? Float.NaN
            : (float) ((count < lastCount ? count : count - lastCount) / seconds);
    lastCount = count == null ? lastCount : count;
  }

  List<Float> between(long from, long to) {
    return LongStream.range(from, to).mapToObj(sample -> values[slot(sample)]).toList();
  }

  private int slot(long sample) {
    return (int) (sample % values.length);
  }
}
