package io.freshet.app.http;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.core.call.Replies;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.json.Json;
import io.freshet.pipeline.Pipeline;
import io.freshet.pipeline.roles.Lead;
import io.freshet.pipeline.stage.Outcomes;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has a call carried out by the process that has the capture role: this one, or another. */
final class Dispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
  private static final long POLL_MILLIS = 20;

  /** How long a call waits for a standby to take the role over. */
  private static final Duration TAKEOVER = Duration.ofSeconds(15);

  private static final String FAILURE = "{\"error\":";

  private final Calls calls;
  private volatile @Nullable Pipeline pipeline;
  private volatile boolean stopping;

  Dispatcher(Calls calls) {
    this.calls = calls;
  }

  void serve(Pipeline started) {
    started.peers().serveCommands((request, replies) -> answerPeer(started, request, replies));
    pipeline = started;
  }

  void stop() {
    stopping = true;
  }

  /** Empty while the pipeline starts or stops. */
  Optional<Pipeline> running() {
    return stopping ? Optional.empty() : Optional.ofNullable(pipeline);
  }

  /** Waits for the pipeline to start, and for some process to have the role. */
  void run(Call call, Calls.Work work, Replies replies) throws InterruptedException {
    long began = System.nanoTime();
    Duration patience = work.patience().orElse(ChronoUnit.FOREVER.getDuration());
    for (; !stopping; Thread.sleep(POLL_MILLIS)) {
      Duration waited = Duration.ofNanos(System.nanoTime() - began);
      Pipeline started = pipeline;
      if (started != null) {
        Optional<Lead> lead = started.lead();
        if (lead.isPresent()) {
          work.action().run(lead.get(), waited, replies);
          return;
        } else if (started.peers().relay(Json.write(call), throwingFailures(replies))) {
          return;
        } else if (!call.route().equals("wait")) {
          patience = Collections.min(List.of(patience, waited.plus(TAKEOVER)));
        }
      }
      if (waited.compareTo(patience) >= 0) {
        throw started == null
            ? new FreshetException(
                ErrorCode.PIPELINE_UNREACHABLE,
                "the pipeline is still starting",
                "See the output of `freshet run`.")
            : new FreshetException(
                ErrorCode.PIPELINE_UNREACHABLE,
                "no process has the role capture, which carries out the commands, or Kafka does not let this one hear of it",
                "See that Kafka works, and start a process with --role capture.");
      }
    }
    throw Outcomes.stopped();
  }

  FreshetException explain(Throwable fault) {
    if (stopping) {
      LOG.debug("A call of the API was cut short", fault);
      return Outcomes.stopped();
    } else if (fault instanceof FreshetException error) {
      return error;
    }
    LOG.warn("A call of the API failed: {}", fault.toString(), fault);
    return new FreshetException(
        ErrorCode.INTERNAL,
        "the pipeline met a fault of its own: " + fault,
        "Report it as a bug, with freshet.log from the data directory.",
        fault);
  }

  private void answerPeer(Pipeline started, String request, Replies replies) {
    try {
      calls
          .prepare(Json.read(request, Call.class))
          .action()
          .run(started.lead().orElseThrow(Outcomes::stopped), Duration.ZERO, replies);
    } catch (InterruptedException | RuntimeException fault) {
      replies.send(Reports.error(explain(fault)).toString());
    }
  }

  /** Another process's failure is thrown here, as if it were this one's. */
  private static Replies throwingFailures(Replies replies) {
    return new Replies() {
      @Override
      public void send(String line) {
        if (line.startsWith(FAILURE)) {
          throw Reports.toError(Json.read(line, JsonNode.class));
        }
        replies.send(line);
        replies.flush();
      }

      @Override
      public boolean isOpen() {
        return replies.isOpen();
      }
    };
  }
}
