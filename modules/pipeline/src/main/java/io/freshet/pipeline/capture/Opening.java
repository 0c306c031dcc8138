package io.freshet.pipeline.capture;

import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.RetriableException;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Source;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.MirroredTable;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.definition.WatchedTable;
import io.freshet.log.frame.Message;
import io.freshet.log.topic.FrameWriter;
import io.freshet.log.topic.TopicSpec;
import io.freshet.log.topic.Topics;
import io.freshet.pipeline.stage.Kafka;
import io.freshet.pipeline.views.Reconciler;
import io.freshet.pipeline.views.Relations;
import io.freshet.pipeline.views.Renewal;
import io.freshet.pipeline.views.ViewSet;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Brings the source and the log in line with the views, before anything is streamed: it publishes
 * the tables, creates the slot and the groups' logs if need be, and writes the definition.
 *
 * @param seen the relations as the catalog showed them, for noticing a change
 * @param unpublished the tables that the source could not publish
 * @param cut that of a new slot; null if the stream goes on from where it was
 */
record Opening(
    Definition definition,
    Message.Bookmark bookmark,
    Relations seen,
    Set<TableName> unpublished,
    @Nullable Cut cut) {

  /** Does all of that, with a writer that has fenced older captures. */
  static Opening perform(Origin origin, FrameWriter writer, ViewSet views, Renewal asked) {
    Source source = origin.source();
    Kafka kafka = origin.kafka();
    Definition stored = kafka.storedDefinition().orElse(null);
    if (stored != null) {
      source.takeOver(stored.pipelineId());
    }
    Definition last = origin.gaps().survivor(stored, origin.partitions());
    Message.Bookmark bookmark =
        (Message.Bookmark) kafka.last(kafka.topics(last).changes()).orElse(null);
    if (bookmark != null && !source.canResume(last.pipelineId(), bookmark.position())) {
      origin.gaps().meet("the source no longer holds its log from where capture stopped");
      bookmark = null;
    }
    // After a restore, the source's positions may lie before those that a result was taken at.
    List<Long> doubtful =
        last.generations().stream()
            .filter(planned -> last.groupOf(planned).isComplete())
            .map(PlannedGeneration::id)
            .toList();
    Renewal renewal = bookmark == null ? asked.and(Renewal.ofGenerations(doubtful, "gap")) : asked;
    Set<Long> stale =
        new HashSet<>(bookmark == null ? last.captured().keySet() : bookmark.loading());

    List<ViewSet.Wanted> wanted = views.adapt();
    List<Table> toPublish = views.relationsNow().tableList();
    if (bookmark != null && stale.addAll(broken(last, toPublish, source))) {
      // After a crash, nothing else would tell that the log lacks some of their changes.
      writer.write(kafka.topics(last).changes(), List.of(bookmark.withLoading(List.copyOf(stale))));
    }
    Map<TableName, String> unpublished = source.publish(toPublish, origin.mayAlter());
    // Publishing may alter the tables, so they are described after it.
    Relations seen = views.relationsNow();
    if (!seen.fitAll(wanted)) {
      throw new RetriableException(
          ErrorCode.SOURCE_FAILED,
          "the source's tables changed while capture was starting",
          "Try again.",
          null);
    }
    Definition planned =
        Reconciler.next(
            last,
            origin.partitions(),
            wanted.stream().map(view -> failIfUnpublished(view, unpublished)).toList(),
            seen.tables(),
            renewal.and(Renewal.ofTables(stale)).and(views.newlyExcluded(last)));
    Topics topics = kafka.topics(planned);
    Map<String, String> topicIds =
        new TreeMap<>(
            kafka.admin().provision().create(TopicSpec.holding(topics, planned.groups())));
    // One that was lost since it was looked for must not pass for the same.
    topicIds.replaceAll(last.topicIds()::getOrDefault);
    Definition next = planned.with(views.stored(), topicIds);

    Cut cut = bookmark == null ? source.begin(next.pipelineId()) : null;
    try {
      Message.Bookmark start =
          bookmark == null
              ? new Message.Bookmark(
                  requireNonNull(cut).position(),
                  List.copyOf(next.captured().keySet()),
                  0,
                  Map.of(),
                  Map.of())
              : resume(bookmark, last, next, stale, source);
      if (bookmark == null || !next.equals(last)) {
        Message define = new Message.Define(next);
        writer.write(
            Map.of(
                topics.changes(), List.of(define, start), topics.definitions(), List.of(define)));
      }
      return new Opening(next, start, seen, unpublished.keySet(), cut);
    } catch (RuntimeException fault) {
      if (cut != null) {
        cut.close();
      }
      throw fault;
    }
  }

  List<MirroredTable> loading() {
    return definition.tables().stream()
        .filter(table -> bookmark.loading().contains(table.id()))
        .toList();
  }

  /** Whether some view goes on while the tables load. */
  boolean hasLiveViews() {
    return definition.fastGenerations().stream()
        .anyMatch(generation -> Collections.disjoint(generation.tables(), bookmark.loading()));
  }

  /** The ids of the tables that have been out of the log, or that publishing will take out. */
  private static List<Long> broken(Definition last, List<Table> toPublish, Source source) {
    Set<TableName> whole =
        toPublish.stream().map(Table::name).collect(Collectors.toCollection(HashSet::new));
    whole.removeAll(source.unpublishable(toPublish));
    whole.removeAll(source.interrupted(last.streamed()));
    return last.captured().entrySet().stream()
        .filter(table -> !whole.contains(table.getValue()))
        .map(Map.Entry::getKey)
        .toList();
  }

  /**
   * A new watch begins at once if its table has been in the log all along. Otherwise it waits for a
   * cut, since a transaction that is open may have changed the table before it was published.
   */
  private static Message.Bookmark resume(
      Message.Bookmark bookmark, Definition last, Definition next, Set<Long> stale, Source source) {
    List<Long> loading = new ArrayList<>();
    next.tables().stream()
        .map(MirroredTable::id)
        .filter(id -> id > last.lastId())
        .forEach(loading::add);
    Map<Long, Long> changed = new HashMap<>(bookmark.changed());
    for (WatchedTable watched : next.watched()) {
      if (watched.id() <= last.lastId()) {
        continue;
      }
      if (last.tables().stream()
          .anyMatch(
              old ->
                  !stale.contains(old.id())
                      && old.table().withoutColumns().equals(watched.table()))) {
        changed.put(watched.id(), source.mark().order());
      } else {
        loading.add(watched.id());
      }
    }
    Map<Long, Long> sent = new HashMap<>(bookmark.sent());
    sent.keySet().retainAll(next.captured().keySet());
    changed.keySet().retainAll(next.captured().keySet());
    return new Message.Bookmark(
        bookmark.position(), loading, bookmark.transaction(), sent, changed);
  }

  private static ViewSet.Wanted failIfUnpublished(
      ViewSet.Wanted wanted, Map<TableName, String> unpublished) {
    for (Table table :
        wanted.error() == null ? ViewSet.captured(wanted.view()) : List.<Table>of()) {
      String fix = unpublished.get(table.name());
      if (fix != null) {
        return new ViewSet.Wanted(
            wanted.view(), table.name() + " cannot be captured as it is: " + fix);
      }
    }
    return wanted;
  }
}
