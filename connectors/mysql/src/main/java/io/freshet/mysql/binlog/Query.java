package io.freshet.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.value.Bytes;
import io.freshet.mysql.catalog.Collations;
import io.freshet.mysql.text.Words;
import io.freshet.mysql.value.Input;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * A statement in the binary log.
 *
 * @param schema the session's default database
 * @param collation the number of the one whose character set the text is in
 * @param ownTables whether it uses temporary tables, which may hide others of their names
 */
public record Query(String schema, Bytes text, int collation, long sqlMode, boolean ownTables) {
  private static final int LOAD_DATA = 18;
  private static final int COMPRESSED = 165;
  private static final int THREAD_SPECIFIC = 4;
  private static final long ANSI_QUOTES = 1 << 2;
  private static final long NO_BACKSLASH_ESCAPES = 1 << 20;

  public static Query of(Event event) {
    Input body = event.body();
    body.skip(8);
    int schemaLength = body.next();
    body.skip(2);
    long settingsLength = body.unsigned(2);
    body.skip(event.code() == LOAD_DATA ? 13 : 0);
    Input settings = body.slice(settingsLength);
    long sqlMode = 0;
    int collation = Collations.BINARY;
    // Settings do not give their lengths, but those that matter come first.
    while (settings.remaining() > 0) {
      switch (settings.next()) {
        case 0, 3 -> settings.skip(4);
        case 1 -> sqlMode = settings.unsigned(8);
        case 6 -> settings.skip(settings.next());
        case 4 -> collation = (int) settings.slice(settings.remaining()).unsigned(2);
        default -> settings.skip(settings.remaining());
      }
    }
    String schema = body.text(schemaLength);
    body.skip(1);
    return new Query(
        schema,
        new Bytes(event.code() == COMPRESSED ? Compression.inflate(body) : body.rest()),
        collation,
        sqlMode,
        (event.flags() & THREAD_SPECIFIC) != 0);
  }

  /**
   * Whether it is this statement. The server writes those that steer transactions, always alike.
   */
  public boolean is(String statement) {
    return text.array().length == statement.length() && startsWith(statement);
  }

  public boolean startsWith(String prefix) {
    return text.array().length >= prefix.length()
        && new String(text.array(), 0, prefix.length(), UTF_8).equals(prefix);
  }

  /** Of an XA statement: its transaction's id. */
  public String xid() {
    return toString().split(" ", -1)[2].toLowerCase(Locale.ROOT);
  }

  /**
   * Its tokens. Some statements are rewritten in UTF-8 whatever the session's character set, so
   * where that makes a difference there are two readings.
   */
  public List<Words> readings(Charsets charsets) {
    String escaping =
        (sqlMode & NO_BACKSLASH_ESCAPES) != 0 ? "" : (sqlMode & ANSI_QUOTES) != 0 ? "'" : "'\"";
    return Stream.of(
            charsets.decoder(collation).apply(text.array()), new String(text.array(), UTF_8))
        .distinct()
        .map(sql -> Words.of(sql, escaping))
        .toList();
  }

  /** What follows a prefix, in lower case. */
  public String after(String prefix) {
    return toString().substring(prefix.length()).toLowerCase(Locale.ROOT);
  }

  public boolean endsWith(String suffix) {
    return toString().endsWith(suffix);
  }

  @Override
  public String toString() {
    return new String(text.array(), UTF_8);
  }
}
