package io.freshet.log.call;

/**
 * One record of the calls topic, as JSON in fragments.
 *
 * @param id of the call, or for a notice, of the process
 * @param service whom a call is for; else empty
 */
record Envelope(Kind kind, String id, String service, String text) {
  enum Kind {
    /** How a process stands. Each replaces the last. */
    NOTICE,
    ASK,
    /** The caller is still there. */
    WAITING,
    /** The callee is. */
    WORKING,
    LINE,
    END
  }

  static Envelope of(Kind kind, String id, String text) {
    return new Envelope(kind, id, "", text);
  }
}
