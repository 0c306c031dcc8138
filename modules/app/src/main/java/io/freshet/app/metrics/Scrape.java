package io.freshet.app.metrics;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Tag;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The values of one scrape. Each has a registry of its own, so a view that has gone leaves no
 * meter.
 */
final class Scrape implements AutoCloseable {
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  /**
   * Adds a value, unless it is not known.
   *
   * @param labels the values of the meter's, in their order
   */
  void add(Meter meter, @Nullable Number value, Object... labels) {
    if (value == null) {
      return;
    }
    List<String> names = meter.labels();
    List<Tag> tags =
        IntStream.range(0, names.size())
            .mapToObj(i -> Tag.of(names.get(i), labels[i].toString()))
            .toList();
    if (meter.isCounter()) {
      Counter.builder(meter.metric())
          .description(meter.help())
          .tags(tags)
          .register(registry)
          .increment(value.doubleValue());
    } else {
      Gauge.builder(meter.metric(), () -> value)
          .description(meter.help())
          .tags(tags)
          .register(registry);
    }
  }

  String text() {
    return registry.scrape();
  }

  @Override
  public void close() {
    registry.close();
  }
}
