package io.freshet.postgres.source.stream;

import io.freshet.core.source.Position;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** One way of reading the slot, for one stream. Its methods are called in their order here. */
public interface Decoder {
  /** Hands each batch on, until one is not wanted. The other methods are called from within. */
  void drive(Supplier<Batch> batches, Predicate<Batch> delivery);

  /** A session for looking at the catalog. The caller closes it. */
  Connection connectForCatalog() throws SQLException;

  /** The session that will take the slot. The caller closes it. */
  Connection connectForLog() throws SQLException;

  /**
   * Takes the slot. From here on it tells the server that we are alive, even while nobody reads.
   */
  void start(Position after, Events events) throws SQLException, InterruptedException;

  /** Decodes one message into the events, and says whether there was one. */
  boolean readPending() throws SQLException, InterruptedException;

  void confirm(long position) throws SQLException;

  /** Ends the signs of life. */
  void stop();
}
