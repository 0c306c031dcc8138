package io.freshet.pipeline.peers;

import java.util.Locale;

/** A part of a pipeline that a process can play. */
public enum Role {
  /** Reads the source, and carries out the commands. One process has it at a time. */
  CAPTURE,
  /** Runs a share of the topology's tasks. */
  COMPUTE,
  /** Writes the targets. One process has it at a time. */
  SINK;

  /** The name that users see. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
