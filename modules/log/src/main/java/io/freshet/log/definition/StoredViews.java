package io.freshet.log.definition;

import io.freshet.core.target.ViewName;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a definition was made from, for a capture that takes over.
 *
 * @param fileName that of the views file; empty if there is none
 * @param dropped those of its views that have been dropped since
 * @param replicated the patterns of the tables that are copied
 * @param excluded the patterns of the columns that stay out of Kafka
 */
public record StoredViews(
    String fileName,
    String text,
    List<ViewName> dropped,
    List<String> replicated,
    List<String> excluded) {
  public static final StoredViews NONE = new StoredViews("", "", List.of(), List.of(), List.of());

  public StoredViews withFile(String name, String content) {
    return new StoredViews(name, content, List.of(), replicated, excluded);
  }

  /** The same, with these patterns of columns too. */
  public StoredViews excluding(List<String> more) {
    return new StoredViews(
        fileName,
        text,
        dropped,
        replicated,
        Stream.concat(excluded.stream(), more.stream()).distinct().toList());
  }

  public StoredViews without(Collection<ViewName> views) {
    return new StoredViews(
        fileName,
        text,
        Stream.concat(dropped.stream(), views.stream()).toList(),
        replicated,
        excluded);
  }

  /** Whether both ask for the same, wherever their files lie. */
  public boolean isLike(StoredViews other) {
    return text.equals(other.text)
        && dropped.equals(other.dropped)
        && replicated.equals(other.replicated)
        && excluded.equals(other.excluded);
  }
}
