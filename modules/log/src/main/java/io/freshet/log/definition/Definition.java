package io.freshet.log.definition;

import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.target.ViewName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The tables, groups and generations that a pipeline keeps.
 *
 * @param pipelineId random, and fixed for the life of the pipeline's topics
 * @param lastId the greatest id that a table, a group or a generation has ever had
 * @param incarnation how often the pipeline has started anew because Kafka had lost something
 * @param topicIds Kafka's id for each topic that must not be lost, by its name
 */
public record Definition(
    String pipelineId,
    int incarnation,
    Layout layout,
    long lastId,
    List<MirroredTable> tables,
    List<WatchedTable> watched,
    List<PlannedGroup> groups,
    List<PlannedGeneration> generations,
    StoredViews views,
    Map<String, String> topicIds) {

  /** That of a pipeline which has just been created. */
  public static Definition blank(String pipelineId, int incarnation, int partitions) {
    return new Definition(
        pipelineId,
        incarnation,
        new Layout(0, partitions),
        0,
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        StoredViews.NONE,
        Map.of());
  }

  /** The same, with operators for so many partitions. A new layout takes an id. */
  public Definition dividedInto(int partitions) {
    return partitions == layout.partitions()
        ? this
        : new Definition(
            pipelineId,
            incarnation,
            new Layout(lastId + 1, partitions),
            lastId + 1,
            tables,
            watched,
            groups,
            generations,
            views,
            topicIds);
  }

  /** The same, with what it was made from and what it is kept in. */
  public Definition with(StoredViews file, Map<String, String> ids) {
    return new Definition(
        pipelineId, incarnation, layout, lastId, tables, watched, groups, generations, file, ids);
  }

  public Optional<PlannedGroup> group(long id) {
    return groups.stream().filter(group -> group.id() == id).findAny();
  }

  public PlannedGroup groupOf(PlannedGeneration generation) {
    return group(generation.group()).orElseThrow();
  }

  public List<PlannedGeneration> generationsOf(PlannedGroup group) {
    return generations.stream().filter(generation -> generation.group() == group.id()).toList();
  }

  public Optional<PlannedGeneration> generationOf(ViewName view) {
    return generations.stream().filter(generation -> generation.view().equals(view)).findAny();
  }

  /** The names of the mirrored and the watched tables, by their ids. */
  public Map<Long, TableName> captured() {
    Map<Long, TableName> names = new LinkedHashMap<>();
    tables.forEach(mirrored -> names.put(mirrored.id(), mirrored.table().name()));
    watched.forEach(watch -> names.put(watch.id(), watch.table().name()));
    return names;
  }

  /** Each captured table once, with its columns if it is mirrored. */
  public List<Table> streamed() {
    Map<TableName, Table> byName = new LinkedHashMap<>();
    watched.forEach(watch -> byName.put(watch.table().name(), watch.table()));
    tables.forEach(mirrored -> byName.put(mirrored.table().name(), mirrored.streamed()));
    return List.copyOf(byName.values());
  }

  /** Those that the topology computes. */
  public List<PlannedGeneration> fastGenerations() {
    return generations.stream().filter(generation -> !groupOf(generation).isComplete()).toList();
  }
}
