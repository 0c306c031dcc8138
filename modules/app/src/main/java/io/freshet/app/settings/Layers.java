package io.freshet.app.settings;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds what is given for a setting. A flag beats an environment variable, which beats the file.
 */
final class Layers {
  private final Map<Setting, List<String>> flags;
  private final Map<String, String> environment;
  private final SettingsFile file;

  Layers(Map<Setting, List<String>> flags, Map<String, String> environment, SettingsFile file) {
    this.flags = flags;
    this.environment = environment;
    this.file = file;
  }

  Given require(Setting setting) {
    Given given = find(setting);
    if (given != null) {
      return given;
    }
    String fallback = setting.fallback();
    if (fallback == null) {
      throw new FreshetException(
          ErrorCode.BAD_USAGE,
          "no " + setting.key() + " is given",
          "Give %s %s, set %s, or write `%s:` in freshet.yaml."
              .formatted(setting.flag(), setting.label(), setting.variable(), setting.key()));
    }
    return new Given(fallback, setting.flag());
  }

  @Nullable Given find(Setting setting) {
    List<Given> all = findAll(setting);
    if (all.size() > 1) {
      throw all.get(1).wrong("is given more than once", "Keep one value.");
    }
    return all.isEmpty() ? null : all.get(0);
  }

  List<Given> findAll(Setting setting) {
    List<String> values = flags.get(setting);
    if (values != null) {
      return values.stream().map(value -> new Given(value, setting.flag())).toList();
    }
    // A secret that was saved by an editor, or a file of variables from Windows, has a line's end.
    String variable = environment.getOrDefault(setting.variable(), "").strip();
    return variable.isEmpty()
        ? file.get(setting)
        : List.of(new Given(variable, setting.variable()));
  }
}
