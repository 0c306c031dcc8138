package io.freshet.app.metrics;

import io.freshet.pipeline.Pipeline;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Answers scrapes. No class of Micrometer's is loaded before the first. */
public final class Metrics {
  public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

  private final LongAdder warnings;
  private @Nullable JvmMeters jvm;

  public Metrics(LongAdder warnings) {
    this.warnings = warnings;
  }

  /** The pipeline is null while it starts or stops. */
  public String scrape(@Nullable Pipeline pipeline) {
    try (Scrape scrape = new Scrape()) {
      PipelineMeters meters = new PipelineMeters(scrape);
      meters.ofProcess(pipeline, warnings.sum());
      Optional.ofNullable(pipeline).flatMap(Pipeline::lead).ifPresent(meters::ofPipeline);
      return scrape.text() + jvm().text();
    }
  }

  private synchronized JvmMeters jvm() {
    if (jvm == null) {
      jvm = new JvmMeters();
    }
    return jvm;
  }
}
