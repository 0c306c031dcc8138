package io.freshet.log.topic;

import io.freshet.log.definition.PlannedGroup;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names of a pipeline's topics. Its name holds no hyphen, so no two pipelines' collide. */
public record Topics(String pipeline, int partitions) {
  /** Every definition that the pipeline has had. */
  public String definitions() {
    return pipeline + "-definitions";
  }

  /** From capture to the mirror. */
  public String changes() {
    return pipeline + "-changes";
  }

  /** The mirror's calls to itself. */
  public String resume() {
    return pipeline + "-resume";
  }

  /** Between the tasks, if there is more than one partition. */
  public String exchange() {
    return exchangePrefix() + partitions;
  }

  String exchangePrefix() {
    return pipeline + "-exchange-";
  }

  /** Each target's place in each group's log. */
  public String readers() {
    return pipeline + "-readers";
  }

  /** A fast group's log, which the topology writes. */
  public String deltas(long group) {
    return pipeline + "-deltas-" + (group == PlannedGroup.DEFAULT_ID ? "default" : group);
  }

  /** A complete group's log, which its refreshes write. */
  public String results(long group) {
    return pipeline + "-results-" + group;
  }

  public String log(PlannedGroup group) {
    return group.isComplete() ? results(group.id()) : deltas(group.id());
  }

  /** The id of the group whose log a topic is, unless it is the default one or no log of ours. */
  public OptionalLong groupOf(String topic) {
    Matcher name =
        Pattern.compile(Pattern.quote(pipeline) + "-(?:deltas|results)-(\\d{1,18})").matcher(topic);
    return name.matches() ? OptionalLong.of(Long.parseLong(name.group(1))) : OptionalLong.empty();
  }

  /** Whether a topic is one that the pipeline creates, and not merely named like one. */
  public boolean owns(String topic) {
    return topic.matches(
        Pattern.quote(pipeline)
            + "-(definitions|changes|resume|readers|deltas-default|(exchange|deltas|results)-\\d+"
            + "|topology-(mirror|operators-\\d+)-changelog)");
  }

  /** The transactional id of one of the pipeline's writers. */
  public String writer(String role) {
    return pipeline + "-" + role;
  }

  /** The Streams application's id, which is its group's and starts its changelogs' names. */
  public String application() {
    return pipeline + "-topology";
  }

  /** The topics that the topology reads, with their numbers of partitions. */
  public Map<String, Integer> topologyInputs() {
    return partitions == 1
        ? Map.of(changes(), 1, resume(), 1)
        : Map.of(changes(), 1, resume(), 1, exchange(), partitions);
  }
}
