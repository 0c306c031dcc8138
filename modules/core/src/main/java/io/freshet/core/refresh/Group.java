package io.freshet.core.refresh;

/** Views that are refreshed together, and so show the same source commit. */
public record Group(String name, Method method, Timing timing) {
  /** That of the fast {@code ON COMMIT} views that name no other. */
  public static final Group DEFAULT = new Group("default", Method.FAST, Timing.ON_COMMIT);
}
