package io.freshet.core.target;

import org.jspecify.annotations.Nullable;

/** A view's name, without quotes. Without a schema, its table goes in the target's default one. */
public record ViewName(@Nullable String schema, String name) {
  @Override
  public String toString() {
    return schema == null ? name : schema + "." + name;
  }
}
