package io.freshet.mysql.source;

import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.RetriableException;
import io.freshet.mysql.binlog.Charsets;
import io.freshet.mysql.binlog.Event;
import io.freshet.mysql.binlog.Place;
import io.freshet.mysql.binlog.Query;
import io.freshet.mysql.text.Effect;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;

/**
 * The migrations since a snapshot began, which it does not hide. Once a table is locked against
 * them, the log has all that there have been.
 */
final class Migrations {
  /** After these, a table's name or a column's no longer stands for what the snapshot saw. */
  private static final Set<Effect.Kind> REPLACING =
      EnumSet.of(Effect.Kind.TRUNCATE, Effect.Kind.ROWS, Effect.Kind.COLUMNS);

  private final Server server;
  private final Charsets charsets;
  private final Set<Effect> effects = new HashSet<>();
  private Place scanned;

  Migrations(Server server, Place since) {
    this.server = server;
    this.charsets = server.charsets();
    this.scanned = since;
  }

  static RetriableException fault(TableName table) {
    return new RetriableException(
        ErrorCode.SOURCE_FAILED,
        table + " was changed by a migration after its snapshot began",
        "Try again.",
        null);
  }

  /** Reads the log to its present end. */
  void catchUp() {
    Place end = server.binlog().end();
    server.binlog().scan(scanned, end, this::accept);
    scanned = end;
  }

  boolean spoil(Captured table) {
    return effects.stream()
        .filter(effect -> effect.kind() != Effect.Kind.WRITE)
        .anyMatch(effect -> table.spoiledBy(effect).isPresent());
  }

  boolean replace(TableName table) {
    TableName folded = server.fold(table);
    return effects.stream()
        .anyMatch(effect -> REPLACING.contains(effect.kind()) && effect.table().equals(folded));
  }

  private void accept(Event event) {
    if (event.kind() == Event.Kind.QUERY) {
      effects.addAll(server.effects(Query.of(event), charsets));
    }
  }
}
