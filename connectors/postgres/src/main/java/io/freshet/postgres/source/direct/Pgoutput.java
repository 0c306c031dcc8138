package io.freshet.postgres.source.direct;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.row.Row;
import io.freshet.core.source.Change;
import io.freshet.core.value.Unchanged;
import io.freshet.postgres.source.stream.Events;
import io.freshet.postgres.source.stream.LoggedChange;
import io.freshet.postgres.source.stream.RelationMessage;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * Reads the messages of pgoutput's first protocol version, in which transactions come whole and
 * values as text.
 */
final class Pgoutput {
  private static final Instant EPOCH = Instant.parse("2000-01-01T00:00:00Z");

  private final Events events;

  Pgoutput(Events events) {
    this.events = events;
  }

  void read(ByteBuffer message) {
    byte kind = message.get();
    switch (kind) {
      case 'B' -> events.begin(unsigned(skip(message, 2 * Long.BYTES)));
      case 'C' ->
          events.commit(
              skip(message, 1 + Long.BYTES).getLong(),
              EPOCH.plus(message.getLong(), ChronoUnit.MICROS));
      case 'M' -> events.mark();
      case 'R' -> events.describe(RelationMessage.parse(message));
      case 'I' ->
          events.change(
              unsigned(message), new LoggedChange(Change.Kind.INSERT, null, tuple(message)));
      case 'U' -> events.change(unsigned(message), update(message));
      case 'D' ->
          events.change(
              unsigned(message), new LoggedChange(Change.Kind.DELETE, tuple(message), Row.EMPTY));
      case 'T' -> truncate(message);
      case 'O', 'Y' -> {} // An origin, and a type's name.
      default ->
          throw new IllegalStateException("the log has a message of the unknown kind " + kind);
    }
  }

  private void truncate(ByteBuffer message) {
    int relations = message.getInt();
    skip(message, 1);
    for (int i = 0; i < relations; i++) {
      events.change(unsigned(message), LoggedChange.TRUNCATE);
    }
  }

  private static LoggedChange update(ByteBuffer message) {
    Row before = message.get(message.position()) == 'N' ? null : tuple(message);
    return new LoggedChange(Change.Kind.UPDATE, before, tuple(message));
  }

  /** Starts at the letter that says whether it is a key, an old row or a new one. */
  private static Row tuple(ByteBuffer message) {
    @Nullable Object[] values = new Object[skip(message, 1).getShort()];
    for (int i = 0; i < values.length; i++) {
      byte kind = message.get();
      values[i] =
          switch (kind) {
            case 'n' -> null;
            case 'u' -> Unchanged.VALUE;
            case 't' -> text(message);
            default ->
                throw new IllegalStateException("the log has a value of the unknown kind " + kind);
          };
    }
    return Row.of(values);
  }

  private static String text(ByteBuffer message) {
    int length = message.getInt();
    int start = message.arrayOffset() + message.position();
    return new String(skip(message, length).array(), start, length, UTF_8);
  }

  private static long unsigned(ByteBuffer message) {
    return Integer.toUnsignedLong(message.getInt());
  }

  private static ByteBuffer skip(ByteBuffer message, int bytes) {
    return message.position(message.position() + bytes);
  }
}
