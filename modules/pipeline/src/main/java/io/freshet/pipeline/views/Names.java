package io.freshet.pipeline.views;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.PlannedGeneration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the views that a user has named. */
public final class Names {
  private Names() {}

  /** Those views, or with no names, all that are kept. */
  public static List<PlannedGeneration> views(Definition definition, List<String> names) {
    return names.isEmpty()
        ? definition.generations()
        : names.stream().distinct().map(name -> view(definition, name)).toList();
  }

  public static PlannedGeneration view(Definition definition, String name) {
    return definition.generations().stream()
        .filter(planned -> planned.view().toString().equals(name))
        .findAny()
        .orElseThrow(
            () ->
                unknown(
                    "view", name, definition.generations().stream().map(PlannedGeneration::view)));
  }

  /** Those views, and all views of those groups. */
  public static List<PlannedGeneration> viewsOrGroups(Definition definition, List<String> names) {
    Set<PlannedGeneration> found = new LinkedHashSet<>();
    for (String name : names) {
      List<PlannedGeneration> named =
          definition.generations().stream()
              .filter(
                  planned ->
                      planned.view().toString().equals(name)
                          || definition.groupOf(planned).group().name().equals(name))
              .toList();
      if (named.isEmpty()) {
        throw unknown(
            "view or group",
            name,
            Stream.concat(
                definition.generations().stream().map(PlannedGeneration::view),
                definition.groups().stream().map(group -> group.group().name())));
      }
      found.addAll(named);
    }
    return List.copyOf(found);
  }

  public static List<String> of(List<PlannedGeneration> views) {
    return views.stream().map(planned -> planned.view().toString()).toList();
  }

  public static FreshetException unknown(String kind, String name, Stream<?> known) {
    String names = known.map(String::valueOf).distinct().collect(Collectors.joining(", "));
    return new FreshetException(
        ErrorCode.UNKNOWN_VIEW,
        "the pipeline keeps no " + kind + " named " + name,
        names.isEmpty()
            ? "It keeps none at all. `freshet apply` adds some."
            : "Name one of these: " + names + ".");
  }
}
