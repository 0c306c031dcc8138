package io.freshet.pipeline.status;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.target.ViewState;
import io.freshet.log.definition.Definition;
import io.freshet.pipeline.capture.Backlog;
import io.freshet.pipeline.capture.Capture;
import io.freshet.pipeline.capture.Sentry;
import io.freshet.pipeline.peers.Member;
import io.freshet.pipeline.peers.Peers;
import io.freshet.pipeline.peers.Role;
import io.freshet.pipeline.peers.TargetReport;
import io.freshet.pipeline.stage.Kafka;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers for a running pipeline. */
public final class Monitor {
  private static final Duration USUAL_CUT = Duration.ofSeconds(3);

  private final Capture capture;
  private final Sentry sentry;
  private final Sinks sinks;
  private final Peers peers;
  private final Waiting waiting;
  private final Inquiry<Long> topologyOffset;

  public Monitor(Kafka kafka, Capture capture, Sentry sentry, Sinks sinks, Peers peers) {
    this.capture = capture;
    this.sentry = sentry;
    this.sinks = sinks;
    this.peers = peers;
    this.waiting = new Waiting(capture, sinks);
    this.topologyOffset =
        new Inquiry<>(() -> kafka.topology(capture.definition()).offset().orElse(0));
  }

  public Status status() {
    Definition definition = capture.definition();
    List<TargetReport> targets = sinks.reports();
    List<Member> members = peers.members();
    Standings standings = new Standings(capture, definition, targets);
    List<String> retries = retries(targets, members);
    // A complete view waits for its query, and for no load.
    boolean loading =
        standings.worst(definition.fastGenerations()).stream()
            .anyMatch(view -> view.state() == ViewState.LOADING);
    return new Status(
        Stream.concat(
                standings.worst(definition.generations()).stream(), standings.orphans().stream())
            .toList(),
        targets.stream()
            .map(
                target ->
                    new Status.OfTarget(
                        target.label(),
                        standings.in(target, definition.generations()),
                        target.troubles()))
            .toList(),
        loading && retries.isEmpty() ? load() : null,
        retries,
        sentry.retention().orElse(null),
        members);
  }

  /**
   * Returns once views show, in every target, all that the source had committed at the call. It
   * starts no refresh.
   *
   * @param names empty for every view; of a deferred one, only the first fill is then waited for
   * @return the views that were waited for
   * @throws FreshetException if one of them has failed
   */
  public List<Status.View> await(List<String> names, Duration timeout) throws InterruptedException {
    return checked(waiting.await(names, !names.isEmpty(), timeout).views());
  }

  /**
   * As {@link #await}, but a deferred view need only be filled, and a failed one is no error.
   *
   * @throws FreshetException once only targets that are away are left to wait for
   */
  public List<Status.View> awaitFilled(List<String> names) throws InterruptedException {
    Waiting.Outcome outcome = waiting.await(names, false, null);
    if (!outcome.late().isEmpty()) {
      TargetReport away = outcome.late().get(0);
      throw new FreshetException(
          ErrorCode.TARGET_FAILED,
          "it is done in the other targets, but not in "
              + away.label()
              + ": "
              + String.join("; ", away.troubles()),
          "Bring that target back. While the pipeline runs, it catches up by itself.");
    }
    return outcome.views();
  }

  /** As {@link #awaitFilled}, but a target that is away is no error. */
  public void awaitFilledSomewhere(List<String> names) throws InterruptedException {
    waiting.await(names, false, null);
  }

  /** Returns the views, unless one has failed. */
  public static List<Status.View> checked(List<Status.View> views) {
    for (Status.View view : views) {
      if (view.state() == ViewState.FAILED) {
        throw new FreshetException(
            ErrorCode.VIEW_FAILED,
            "the view " + view.name() + " has failed: " + view.error(),
            "Mend the cause. The view then catches up by itself.");
      }
    }
    return views;
  }

  private List<String> retries(List<TargetReport> targets, List<Member> members) {
    Set<String> retries = new LinkedHashSet<>();
    capture.trouble().ifPresent(retries::add);
    sentry.trouble().ifPresent(retries::add);
    targets.forEach(target -> retries.addAll(target.troubles()));
    members.forEach(member -> retries.addAll(member.troubles()));
    for (Role role : Role.values()) {
      if (members.stream().noneMatch(member -> member.roles().contains(role))) {
        retries.add("no process has the role " + role.label());
      }
    }
    capture
        .backlog()
        .awaitingCutSince()
        .filter(since -> since.plus(USUAL_CUT).isBefore(Instant.now()))
        .ifPresent(
            since ->
                retries.add(
                    "a load is waiting for the transactions that were open in the source at "
                        + since));
    return List.copyOf(retries);
  }

  private Status.@Nullable Load load() {
    Backlog backlog = capture.backlog();
    long expected = backlog.expectedRows();
    return expected == 0
        ? null
        : topologyOffset
            .answer()
            .map(offset -> new Status.Load(backlog.loadedRowsBefore(offset), expected))
            .orElse(null);
  }
}
