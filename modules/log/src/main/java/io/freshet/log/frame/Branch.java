package io.freshet.log.frame;

import io.freshet.core.source.Change;
import java.util.List;

/** The branches of the schema's union of messages, in the schema's order. */
enum Branch {
  DEFINE,
  LOAD,
  LOADED,
  CHANGES,
  COMMIT,
  BOOKMARK,
  INSTALL,
  BATCH,
  PROGRESS,
  RESUME,
  START,
  DELTAS,
  EPOCH_END,
  RUN,
  READERS;

  static final List<Branch> IN_ORDER = List.of(values());

  static final List<Change.Kind> CHANGE_KINDS =
      List.of(Change.Kind.INSERT, Change.Kind.UPDATE, Change.Kind.DELETE, Change.Kind.TRUNCATE);
}
