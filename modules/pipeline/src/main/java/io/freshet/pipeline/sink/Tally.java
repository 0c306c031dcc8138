package io.freshet.pipeline.sink;

import io.freshet.core.refresh.Group;
import io.freshet.core.refresh.RefreshRecord;
import io.freshet.core.target.Generation;
import io.freshet.core.target.TargetState;
import io.freshet.core.target.Written;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What has been done for a generation in the fill or refresh that is under way. */
record Tally(
    Instant startedAt, long stagedRows, Written rows, Duration stageTime, Duration applyTime) {
  static Tally startingNow() {
    return new Tally(Instant.now(), 0, Written.NOTHING, Duration.ZERO, Duration.ZERO);
  }

  /** For the generations that an earlier writer has staged rows of, which may be any number. */
  static Map<Long, Tally> resuming(TargetState state) {
    Map<Long, Tally> tallies = new HashMap<>();
    state
        .staged()
        .forEach(id -> tallies.put(id, startingNow().staged(Integer.MAX_VALUE, Duration.ZERO)));
    return tallies;
  }

  Tally staged(long more, Duration time) {
    return new Tally(startedAt, stagedRows + more, rows, stageTime.plus(time), applyTime);
  }

  Tally applied(Written more, Duration time) {
    return new Tally(startedAt, stagedRows, rows.plus(more), stageTime, applyTime.plus(time));
  }

  /** Its entry in the history. All time that was not the target's was spent computing. */
  RefreshRecord toRecord(
      Generation generation,
      Group group,
      String reason,
      @Nullable Occasion occasion,
      @Nullable String error) {
    Instant now = Instant.now();
    Instant start = occasion == null ? startedAt : occasion.startedAt();
    Duration rest = Duration.between(start, now).minus(stageTime).minus(applyTime);
    Duration compute =
        Optional.ofNullable(occasion)
            .flatMap(known -> known.queryTime(generation.id()))
            .orElse(rest.isNegative() ? Duration.ZERO : rest);
    return new RefreshRecord(
        generation.table().name(),
        group,
        reason,
        start,
        now,
        rows,
        compute,
        stageTime,
        applyTime,
        error);
  }
}
