package io.freshet.core.store;

import org.jspecify.annotations.Nullable;

/** Keys in unsigned byte order. Keys and values may have any length. */
public interface Store {
  byte @Nullable [] get(byte[] key);

  void put(byte[] key, byte[] value);

  void delete(byte[] key);

  /** Visits the keys from {@code from} up to but not including {@code to}, in that order. */
  void scan(byte[] from, byte[] to, Visitor visitor);

  /** Visits the same keys as {@link #scan}, greatest first. */
  void scanBackward(byte[] from, byte[] to, Visitor visitor);

  /** Sees entries one at a time. It may read the store, but must not write to it. */
  @FunctionalInterface
  interface Visitor {
    /** Returns whether to go on. */
    boolean visit(byte[] key, byte[] value);
  }
}
