package io.freshet.postgres.target;

import io.freshet.core.target.Generation;
import io.freshet.jdbc.target.ExpirySchedule;
import java.util.HashMap;
import java.util.Map;

/** What earlier transactions of a session have learnt of generations, which spares round trips. */
record Memory(Map<Long, TableWriter> writers, ExpirySchedule expiry) {
  Memory() {
    this(new HashMap<>(), new ExpirySchedule());
  }

  void forget(Generation generation) {
    writers.remove(generation.id());
    expiry.forget(generation.id());
  }

  void clear() {
    writers.clear();
    expiry.clear();
  }
}
