package io.freshet.core.call;

/** Answers the calls of other processes, each on a thread of its own. */
public interface Service {
  void answer(String request, Replies replies);
}
