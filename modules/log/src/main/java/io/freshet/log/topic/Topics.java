package io.freshet.log.topic;

import io.freshet.log.definition.Definition;
import io.freshet.log.definition.Layout;
import io.freshet.log.definition.PlannedGroup;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The names of a pipeline's topics. Its name holds no hyphen, so no two pipelines' collide. Each
 * incarnation has topics of its own, which a writer that is left from an earlier one cannot reach.
 */
public record Topics(String pipeline, int incarnation, Layout layout) {
  /** Those of a pipeline that has just been created. */
  public Topics(String pipeline, int partitions) {
    this(pipeline, 0, new Layout(0, partitions));
  }

  public static Topics of(String pipeline, Definition definition) {
    return new Topics(pipeline, definition.incarnation(), definition.layout());
  }

  public int partitions() {
    return layout.partitions();
  }

  /** Every definition that the pipeline has had. */
  public String definitions() {
    return pipeline + "-definitions";
  }

  /** What its processes ask of each other, and the answers. */
  public String calls() {
    return pipeline + "-calls";
  }

  /** From capture to the mirror. */
  public String changes() {
    return prefix() + "changes";
  }

  /** The mirror's calls to itself, and the workers' receipts. */
  public String resume() {
    return prefix() + "resume";
  }

  /** Between the tasks, if there is more than one partition. */
  public String exchange() {
    return prefix() + "exchange-" + layout.suffix();
  }

  /** Each target's place in each group's log. */
  public String readers() {
    return prefix() + "readers";
  }

  /** A fast group's log, which the topology writes. */
  public String deltas(long group) {
    return prefix() + "deltas-" + (group == PlannedGroup.DEFAULT_ID ? "default" : group);
  }

  /** A complete group's log, which its refreshes write. */
  public String results(long group) {
    return prefix() + "results-" + group;
  }

  public String log(PlannedGroup group) {
    return group.isComplete() ? results(group.id()) : deltas(group.id());
  }

  public String mirrorStore() {
    return "mirror";
  }

  public String operatorStore() {
    return "operators-" + layout.suffix();
  }

  /** As Streams names it. */
  public String changelog(String store) {
    return application() + "-" + store + "-changelog";
  }

  /** The id of the group whose log a topic is, unless it is the default one or no log of ours. */
  public OptionalLong groupOf(String topic) {
    Matcher name =
        Pattern.compile(Pattern.quote(prefix()) + "(?:deltas|results)-(\\d{1,18})").matcher(topic);
    return name.matches() ? OptionalLong.of(Long.parseLong(name.group(1))) : OptionalLong.empty();
  }

  /** Whether a topic is one that the pipeline creates, and not merely named like one. */
  public boolean owns(String topic) {
    return topic.equals(definitions()) || topic.equals(calls()) || incarnationOf(topic).isPresent();
  }

  /** That to which one of the pipeline's topics belongs; empty if it outlasts them all. */
  public OptionalInt incarnationOf(String topic) {
    Matcher name =
        Pattern.compile(
                Pattern.quote(pipeline)
                    + "-(?:r(\\d{1,9})-)?(?:changes|resume|readers|deltas-default|(?:deltas|results)-\\d+|exchange-[\\d-]+|topology-(?:mirror|operators-[\\d-]+)-changelog)")
            .matcher(topic);
    return name.matches()
        ? OptionalInt.of(Integer.parseInt(Objects.requireNonNullElse(name.group(1), "0")))
        : OptionalInt.empty();
  }

  /** Whether one of the pipeline's topics is that of an earlier incarnation or layout. */
  public boolean supersedes(String topic) {
    Matcher name =
        Pattern.compile(
                Pattern.quote(prefix())
                    + "(?:exchange|topology-operators)-\\d+(?:-(\\d{1,18}))?(?:-changelog)?")
            .matcher(topic);
    return incarnationOf(topic).orElse(incarnation) < incarnation
        || (name.matches()
            && Long.parseLong(Objects.requireNonNullElse(name.group(1), "0")) < layout.id());
  }

  /** The transactional id of one of the pipeline's writers, or the group that fills a role. */
  public String writer(String role) {
    return pipeline + "-" + role;
  }

  /** The Streams application's id, which is its group's and starts its changelogs' names. */
  public String application() {
    return prefix() + "topology";
  }

  private String prefix() {
    return pipeline + (incarnation == 0 ? "-" : "-r" + incarnation + "-");
  }
}
