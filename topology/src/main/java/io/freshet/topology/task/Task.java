package io.freshet.topology.task;

import io.freshet.log.frame.Message;

/**
 * The work of one partition. After a call of {@link #run} all that it knows is in its store, so it
 * may be built anew there.
 */
public interface Task {
  /** Takes a message in, to be worked on by the next {@link #run}. */
  void receive(Message message);

  /**
   * Works as {@link #run} does, but saves nothing, and puts off what later messages may join. It
   * has done all the rest if fuel is left.
   */
  void advance(Fuel fuel);

  /**
   * Works until nothing more can be done or the fuel is gone, and saves its state.
   *
   * @return whether work is left that needs no further message
   */
  boolean run(Fuel fuel);

  /** About how much heap has been filled by work since the last {@link #run}. */
  default long unsavedBytes() {
    return 0;
  }

  /** Whether a task that was just built has work of which its last run did not know. */
  default boolean isOwedARun() {
    return false;
  }
}
