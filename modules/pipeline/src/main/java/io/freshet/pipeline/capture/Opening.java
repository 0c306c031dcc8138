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
import io.freshet.log.frame.Message;
import io.freshet.log.topic.FrameReader;
import io.freshet.log.topic.FrameWriter;
import io.freshet.log.topic.Topics;
import io.freshet.pipeline.views.Reconciler;
import io.freshet.pipeline.views.ViewSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings the source and the log in line with the views, before anything is streamed: it fences
 * older captures, publishes the tables, takes a cut if any must be loaded, and writes the
 * definition.
 *
 * @param seen the relations as the catalog showed them, for noticing a change
 * @param unpublished the tables that the source could not publish
 * @param cut that of the bookmark's loading tables; null if there are none
 */
record Opening(
    Definition definition,
    Message.Bookmark bookmark,
    ViewSet.Relations seen,
    Set<TableName> unpublished,
    @Nullable Cut cut) {

  private static final Logger LOG = LoggerFactory.getLogger(Opening.class);

  /**
   * Does all of that.
   *
   * @param misfits mirrors that an earlier attempt found outdated
   * @param needsRefill says, given the pipeline's id, whether every view must start anew
   */
  static Opening perform(
      Capture.Parts parts, FrameWriter writer, Set<Long> misfits, Predicate<String> needsRefill) {
    Source source = parts.source();
    Definition last =
        lastMessage(parts, parts.topics().definitions())
            .map(message -> ((Message.Define) message).definition())
            .orElseGet(() -> blank(parts.topics()));
    Message.Bookmark bookmark =
        (Message.Bookmark) lastMessage(parts, parts.topics().changes()).orElse(null);
    if (bookmark != null && !source.canResume(last.pipelineId(), bookmark.position())) {
      LOG.warn(
          "The source no longer holds its log from where capture stopped. All tables are loaded again.");
      bookmark = null;
    }
    Set<Long> stale = new HashSet<>(misfits);
    stale.addAll(bookmark == null ? ids(last.tables()) : bookmark.loading());

    List<ViewSet.Wanted> wanted = parts.views().adapt();
    List<Table> toPublish = parts.views().relationsNow().tableList();
    if (bookmark != null && stale.addAll(leaving(last, toPublish, parts))) {
      // After a crash, nothing else would tell that the log lacks their changes from here on.
      writer.write(List.of(bookmark.withLoading(List.copyOf(stale))));
    }
    Map<TableName, String> unpublished = source.publish(toPublish, parts.prepareSource());
    // Publishing may alter the tables, so they are described after it.
    ViewSet.Relations seen = parts.views().relationsNow();
    Map<TableName, Table> tables = seen.tables();
    if (!ViewSet.allFit(wanted, seen)) {
      throw new RetriableException(
          ErrorCode.SOURCE_FAILED,
          "the source's tables changed while capture was starting",
          "Start again.",
          null);
    }
    Definition next =
        new Reconciler(last)
            .next(
                wanted.stream().map(view -> failIfUnpublished(view, unpublished)).toList(),
                tables,
                stale,
                needsRefill.test(last.pipelineId()));

    List<Long> loading = ids(next.tables()).stream().filter(id -> id > last.lastId()).toList();
    Cut cut =
        bookmark == null
            ? source.begin(next.pipelineId())
            : loading.isEmpty() ? null : source.cut();
    try {
      Message.Bookmark start = startOf(bookmark, cut, loading, ids(next.tables()));
      if (bookmark == null || !next.equals(last)) {
        writer.write(List.of(new Message.Define(next), start));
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

  /** The ids of the mirrored tables that publishing will take out of the log. */
  private static List<Long> leaving(Definition last, List<Table> toPublish, Capture.Parts parts) {
    Set<TableName> staying =
        toPublish.stream().map(Table::name).collect(Collectors.toCollection(HashSet::new));
    staying.removeAll(parts.source().unpublishable(toPublish));
    return ids(
        last.tables().stream().filter(old -> !staying.contains(old.table().name())).toList());
  }

  private static Message.Bookmark startOf(
      Message.@Nullable Bookmark last, @Nullable Cut cut, List<Long> loading, List<Long> tables) {
    if (last == null) {
      return new Message.Bookmark(requireNonNull(cut).position(), loading, 0, Map.of());
    }
    Map<Long, Long> sent = new HashMap<>(last.sent());
    sent.keySet().retainAll(tables);
    return new Message.Bookmark(last.position(), loading, last.transaction(), sent);
  }

  private static ViewSet.Wanted failIfUnpublished(
      ViewSet.Wanted wanted, Map<TableName, String> unpublished) {
    for (Table table : wanted.error() == null ? wanted.view().tables() : List.<Table>of()) {
      String fix = unpublished.get(table.name());
      if (fix != null) {
        return new ViewSet.Wanted(
            wanted.view(), table.name() + " cannot be captured as it is: " + fix);
      }
    }
    return wanted;
  }

  private static Definition blank(Topics topics) {
    return new Definition(
        UUID.randomUUID().toString(), topics.partitions(), 0, List.of(), List.of());
  }

  private static Optional<Message> lastMessage(Capture.Parts parts, String topic) {
    try (FrameReader reader = new FrameReader(parts.cluster(), topic)) {
      return reader.last();
    }
  }

  private static List<Long> ids(List<MirroredTable> tables) {
    return tables.stream().map(MirroredTable::id).toList();
  }
}
