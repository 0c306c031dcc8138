package io.freshet.core.value;

/** Stands, in the new row of an update, for a large value that the log left out as unchanged. */
public enum Unchanged {
  VALUE
}
