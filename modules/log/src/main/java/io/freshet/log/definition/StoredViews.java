package io.freshet.log.definition;

import io.freshet.core.target.ViewName;
import java.util.List;

/**
 * The views file that a definition was made from, for a capture that takes over.
 *
 * @param dropped those of its views that have been dropped since
 */
public record StoredViews(String fileName, String text, List<ViewName> dropped) {
  public static final StoredViews NONE = new StoredViews("", "", List.of());
}
