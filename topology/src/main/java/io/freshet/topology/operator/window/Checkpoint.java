package io.freshet.topology.operator.window;

import io.freshet.core.store.Keys;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Writes and reads the keys in a sweep's state, which mostly start as the row's own key does. */
final class Checkpoint {
  private Checkpoint() {}

  /** Writes a state in which each key is stored as its difference from the one before. */
  static final class Writer {
    final StateWriter out = new StateWriter();
    private byte[] previous;

    Writer(byte[] base) {
      this.previous = base;
    }

    Writer writeKey(byte[] key) {
      int mismatch = Arrays.mismatch(previous, key);
      int shared = mismatch < 0 ? key.length : mismatch;
      out.writeLong(shared).writeBytes(Arrays.copyOfRange(key, shared, key.length));
      previous = key;
      return this;
    }
  }

  /** Reads such a state. Without one, every key is {@link SortedRows#START}. */
  static final class Reader {
    final StateReader in;
    final boolean isNew;
    private byte[] previous;

    Reader(byte[] base, byte @Nullable [] state) {
      this.in = new StateReader(state);
      this.isNew = state == null;
      this.previous = base;
    }

    byte[] readKey() {
      if (isNew) {
        return SortedRows.START;
      }
      previous = Keys.concat(Arrays.copyOf(previous, in.readInt()), in.readBytes());
      return previous;
    }
  }
}
