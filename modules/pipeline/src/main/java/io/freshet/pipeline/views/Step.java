package io.freshet.pipeline.views;

import io.freshet.core.catalog.TableName;
import io.freshet.core.refresh.Group;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.MirroredTable;
import io.freshet.log.definition.PlannedGeneration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * One thing that a change of the views comes to.
 *
 * @param subject the name of a view or a table
 */
public record Step(Action action, String subject, String detail) {
  /** What is done. The first five are done to views. */
  public enum Action {
    ADD,
    CHANGE,
    /** Its rows stay, but it is refreshed at other times. */
    RETIME,
    KEEP,
    ORPHAN,
    LOAD,
    WATCH,
    RELEASE;

    /** The name that users see. */
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** The steps from one definition to the next. */
  public static List<Step> between(Definition last, Definition next) {
    List<Step> steps = new ArrayList<>();
    next.generations().forEach(generation -> steps.add(ofView(generation, last, next)));
    for (PlannedGeneration old : last.generations()) {
      if (next.generationOf(old.view()).isEmpty()) {
        steps.add(new Step(Action.ORPHAN, old.view().toString(), "its table stays as it is"));
      }
    }
    Set<TableName> before = captured(last);
    Set<TableName> after = captured(next);
    for (MirroredTable mirrored : next.tables()) {
      if (mirrored.id() > last.lastId()) {
        steps.add(
            new Step(Action.LOAD, mirrored.table().name().toString(), "read from the source"));
        before.add(mirrored.table().name());
      }
    }
    after.stream()
        .filter(name -> !before.contains(name))
        .forEach(
            name -> steps.add(new Step(Action.WATCH, name.toString(), "published, but not read")));
    before.stream()
        .filter(name -> !after.contains(name))
        .forEach(
            name -> steps.add(new Step(Action.RELEASE, name.toString(), "no longer captured")));
    return steps;
  }

  private static Step ofView(PlannedGeneration generation, Definition last, Definition next) {
    Group group = next.groupOf(generation).group();
    String name = generation.view().toString();
    String policy = group.method().label() + ", " + group.timing();
    PlannedGeneration old = last.generationOf(generation.view()).orElse(null);
    if (old == null) {
      return new Step(Action.ADD, name, policy);
    }
    if (old.id() != generation.id()) {
      return new Step(Action.CHANGE, name, policy + "; " + generation.generation().reason());
    }
    return new Step(
        last.groupOf(old).group().equals(group) ? Action.KEEP : Action.RETIME, name, policy);
  }

  private static Set<TableName> captured(Definition definition) {
    return new LinkedHashSet<>(definition.captured().values());
  }
}
