package io.freshet.pipeline.verify;

import io.freshet.core.catalog.QueryRejectedException;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.RetriableException;
import io.freshet.core.json.Json;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.source.Cut;
import io.freshet.core.target.TargetSnapshot;
import io.freshet.core.target.TargetState;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewRecord;
import io.freshet.core.target.ViewRefusedException;
import io.freshet.core.target.ViewState;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.frame.Message;
import io.freshet.log.topic.FrameReader;
import io.freshet.pipeline.stage.Stage;
import io.freshet.sql.answer.Comparison;
import io.freshet.sql.answer.Latitude;
import io.freshet.sql.plan.Program;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * One group's tables at one moment, and its log. Nothing is stopped for it: a fast view's table
 * plus the deltas that the log has up to a cut must equal the source's answer at that cut, and a
 * complete view's table must equal the result that the source gave at its last refresh.
 */
final class Examination {
  private static final Duration POLL = Duration.ofMillis(50);
  private static final Duration NO_TIMEOUT = Duration.ofDays(7);

  private record Offsets(long from, long to) {}

  private final TargetSnapshot shown;
  private final TargetState state;
  private final FrameReader log;
  private final Path scratch;

  Examination(TargetSnapshot shown, FrameReader log, Path scratch) {
    this.shown = shown;
    this.state = shown.state().orElseThrow(Examination::overtaken);
    this.log = log;
    this.scratch = scratch;
  }

  /** For when the pipeline has moved on under an examination, which is then made again. */
  static RetriableException overtaken() {
    return new RetriableException(
        ErrorCode.STOPPED,
        "the views kept changing their definitions while they were being compared",
        "Verify again once `freshet status` shows them live.",
        null);
  }

  boolean isCovered() {
    return state.checkpoint().offset() >= log.startOffset();
  }

  /**
   * Compares fast views at a cut that was taken after the target's snapshot.
   *
   * @param pause waits a moment, or throws if the pipeline has stopped
   */
  List<Verdict> fast(Map<PlannedGeneration, String> queries, Cut cut, Stage.Attempt pause)
      throws InterruptedException {
    FrameReader.Frame last = frameAt(cut.position().order(), pause);
    Message.EpochEnd end = endOf(last).orElseThrow();
    List<Verdict> verdicts = new ArrayList<>();
    for (Map.Entry<PlannedGeneration, String> view : queries.entrySet()) {
      PlannedGeneration planned = view.getKey();
      Message.Standing standing =
          end.generations().stream()
              .filter(each -> each.generation() == planned.id())
              .findAny()
              .orElseThrow(Examination::overtaken);
      verdicts.add(
          standing.error() != null
              ? new Verdict(planned.view(), Verdict.Outcome.FAILED, null, standing.error())
              : compare(
                  planned,
                  state.published().contains(planned.id()),
                  Latitude.of(Json.read(planned.program(), Program.class)),
                  comparison -> {
                    deltas(
                        planned,
                        state.checkpoint().offset(),
                        last.nextOffset(),
                        comparison::actual);
                    cut.query(
                        view.getValue(),
                        planned.generation().table().columns(),
                        NO_TIMEOUT,
                        row -> comparison.expected(new WeightedRow(row, 1)));
                  }));
    }
    return verdicts;
  }

  /**
   * The staging holds what the target has had of the next refresh, so that counts on both sides.
   */
  List<Verdict> complete(List<PlannedGeneration> views) {
    long end = state.checkpoint().offset();
    Map<Long, Offsets> whole = new HashMap<>();
    Map<Long, Long> begun = new HashMap<>();
    AtomicLong place = new AtomicLong(log.startOffset());
    log.read(
        place.get(),
        end,
        frame -> {
          long offset = place.getAndSet(frame.nextOffset());
          for (Message message : frame.messages()) {
            if (message instanceof Message.Start start) {
              begun.put(start.generation().id(), offset);
            } else if (message instanceof Message.EpochEnd) {
              begun.forEach(
                  (generation, from) ->
                      whole.put(generation, new Offsets(from, frame.nextOffset())));
              begun.clear();
            }
          }
        });
    List<Verdict> verdicts = new ArrayList<>();
    for (PlannedGeneration planned : views) {
      Offsets last = whole.get(planned.id());
      ViewRecord record = state.recordOf(planned.view()).orElseThrow(Examination::overtaken);
      boolean shows = record.state() == ViewState.LIVE && record.generation() == planned.id();
      verdicts.add(
          last == null
              ? uncovered(planned)
              : compare(
                  planned,
                  shows,
                  Latitude.NONE,
                  comparison -> {
                    deltas(planned, last.from(), last.to(), comparison::expected);
                    deltas(
                        planned, begun.getOrDefault(planned.id(), end), end, comparison::expected);
                  }));
    }
    return verdicts;
  }

  static Verdict uncovered(PlannedGeneration planned) {
    return new Verdict(
        planned.view(),
        Verdict.Outcome.UNDECIDED,
        null,
        "its log has been released, so it can be compared only after `freshet refresh`");
  }

  private Verdict compare(
      PlannedGeneration planned, boolean shows, Latitude latitude, Consumer<Comparison> rest) {
    ViewName view = planned.view();
    String held =
        state
            .recordOf(view)
            .filter(record -> record.state() == ViewState.FAILED)
            .map(ViewRecord::error)
            .orElse(null);
    if (!shows) {
      if (held == null) {
        throw overtaken();
      }
      return new Verdict(view, Verdict.Outcome.FAILED, null, held);
    }
    try (Comparison comparison =
        new Comparison(planned.generation().table().columns(), latitude, scratch)) {
      shown.read(planned.generation(), comparison::actual);
      rest.accept(comparison);
      return Verdict.of(view, comparison.finish(), held);
    } catch (ViewRefusedException misshapen) {
      return new Verdict(view, Verdict.Outcome.DIFFERS, null, misshapen.getMessage());
    } catch (QueryRejectedException rejected) {
      return new Verdict(
          view,
          Verdict.Outcome.FAILED,
          null,
          "the source cannot answer its query: " + rejected.getMessage());
    }
  }

  private void deltas(PlannedGeneration planned, long from, long to, Consumer<WeightedRow> rows) {
    log.read(
        from,
        to,
        frame -> {
          for (Message message : frame.messages()) {
            if (message instanceof Message.Deltas deltas && deltas.generation() == planned.id()) {
              deltas.rows().forEach(rows);
            }
          }
        });
  }

  /** Waits for the frame that ends the epoch at a position. */
  private FrameReader.Frame frameAt(long position, Stage.Attempt pause)
      throws InterruptedException {
    log.seek(state.checkpoint().offset());
    while (true) {
      for (FrameReader.Frame frame : log.poll(POLL)) {
        Message.Commit commit = endOf(frame).map(Message.EpochEnd::commit).orElse(null);
        if (commit != null && commit.position() > position) {
          throw overtaken();
        } else if (commit != null && commit.position() == position && commit.marked()) {
          return frame;
        }
      }
      pause.run();
    }
  }

  private static Optional<Message.EpochEnd> endOf(FrameReader.Frame frame) {
    List<Message> messages = frame.messages();
    return messages.get(messages.size() - 1) instanceof Message.EpochEnd end
        ? Optional.of(end)
        : Optional.empty();
  }
}
