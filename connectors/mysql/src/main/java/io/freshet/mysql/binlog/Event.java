package io.freshet.mysql.binlog;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.mysql.value.Input;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;

/**
 * An event of the binary log. Those of a compressed transaction all lie where that does.
 *
 * @param seconds since 1970
 * @param bytes with the header, and without the checksum
 * @param inner whether more events of its compressed transaction follow
 */
public record Event(
    Kind kind,
    int code,
    long seconds,
    int flags,
    Place start,
    Place end,
    Input bytes,
    boolean inner) {
  static final int HEADER = 19;

  private static final int IGNORABLE = 0x80;

  /** What an event is to us. */
  public enum Kind {
    /** Opens a file. It is also sent first when reading starts within one. */
    FORMAT,
    /** Opens a transaction, or a statement that stands alone. */
    GTID,
    QUERY,
    TABLE_MAP,
    INSERT,
    UPDATE,
    DELETE,
    COMMIT,
    XA_PREPARE,
    /** The server owns up to changes that the log lacks. */
    INCIDENT,
    OTHER
  }

  static Event of(Input bytes, Place start, Place end, boolean inner) {
    Input header = bytes.copy();
    long seconds = header.unsigned(4);
    int code = header.next();
    header.skip(12);
    int flags = (int) header.unsigned(2);
    return new Event(kind(code, flags), code, seconds, flags, start, end, bytes, inner);
  }

  /** A new cursor over what follows the header. */
  public Input body() {
    Input body = bytes.copy();
    body.skip(HEADER);
    return body;
  }

  /** About how many bytes of heap it takes. */
  public long footprint() {
    return 200L + bytes.remaining();
  }

  /**
   * Of a {@link Kind#FORMAT}: when its file was begun and by whom, which tells it from a namesake.
   */
  public String stamp() {
    Input header = bytes.copy();
    header.skip(5);
    return seconds + "-" + header.unsigned(4);
  }

  /** Of a {@link Kind#GTID}: when it committed. MariaDB logs whole seconds. */
  public Instant commitTime() {
    Input body = body();
    if (isMariaDbGtid() || code == 42 || body.remaining() < 49) {
      return Instant.ofEpochSecond(seconds);
    }
    body.skip(42);
    return Instant.EPOCH.plus(body.unsigned(7) & ~(1L << 55), ChronoUnit.MICROS);
  }

  /** Of a {@link Kind#GTID}: whether it stands for BEGIN, as MariaDB's may. */
  public boolean begins() {
    return isMariaDbGtid() && (gtidFlags() & 1) == 0;
  }

  /** Of a {@link Kind#GTID}: whether it stands for XA START. */
  public boolean beginsXa() {
    return isMariaDbGtid() && (gtidFlags() & 64) != 0;
  }

  /** Of a {@link Kind#XA_PREPARE}: whether it commits as well. */
  public boolean isOnePhase() {
    return body().next() != 0;
  }

  /** Of a {@link Kind#XA_PREPARE}: its id, as {@link Query#xid} gives it. */
  public String xid() {
    Input body = body();
    body.skip(1);
    long format = body.unsigned(4);
    long global = body.unsigned(4);
    long branch = body.unsigned(4);
    return "x'%s',x'%s',"
            .formatted(
                HexFormat.of().formatHex(body.bytes(global)),
                HexFormat.of().formatHex(body.bytes(branch)))
        + format;
  }

  private boolean isMariaDbGtid() {
    return code == 162;
  }

  private int gtidFlags() {
    Input body = body();
    body.skip(12);
    return body.next();
  }

  /** The codes from 160 on are MariaDB's, and those from 165 on are of compressed events. */
  private static Kind kind(int code, int flags) {
    return switch (code) {
      case 15 -> Kind.FORMAT;
      case 33, 34, 42, 162 -> Kind.GTID;
      case 2, 18, 165 -> Kind.QUERY;
      case 19 -> Kind.TABLE_MAP;
      case 23, 30, 166, 169 -> Kind.INSERT;
      case 24, 31, 39, 167, 170 -> Kind.UPDATE;
      case 25, 32, 168, 171 -> Kind.DELETE;
      case 16 -> Kind.COMMIT;
      case 38 -> Kind.XA_PREPARE;
      case 26 -> Kind.INCIDENT;
      case 3, 4, 5, 9, 11, 13, 14, 17, 27, 28, 29, 35, 36, 37, 40, 41, 160, 161, 163, 164 ->
          Kind.OTHER;
      default -> {
        if ((flags & IGNORABLE) == 0) {
          throw new FreshetException(
              ErrorCode.FORMAT_UNKNOWN,
              "the binary log has an event of the unknown type " + code,
              "Upgrade Freshet to a release that knows this server's version.");
        }
        yield Kind.OTHER;
      }
    };
  }
}
