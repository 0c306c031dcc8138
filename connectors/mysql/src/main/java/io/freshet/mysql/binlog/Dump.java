package io.freshet.mysql.binlog;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.ChecksumType;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import com.github.shyiko.mysql.binlog.network.ServerException;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.RetriableException;
import io.freshet.mysql.Address;
import io.freshet.mysql.Connections;
import io.freshet.mysql.value.Input;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * One read of the binary log, as a replica makes it. Debezium's client logs in and brings the
 * events. They are taken from it as bytes, since it skips one that it cannot parse, and its values
 * lose zero dates, signs and character sets.
 */
public final class Dump implements AutoCloseable {
  /** The server id of a reader that takes nobody's place, and does not wait for new events. */
  public static final long PASSING = 0;

  /** The client tells of each connection. A level lasts only while its logger is held. */
  private static final Logger CLIENT_LOG = Logger.getLogger(BinaryLogClient.class.getPackageName());

  private static final int ROTATE = 4;
  private static final int FORMAT = 15;
  private static final int PAYLOAD = 40;
  private static final int ENCRYPTION = 164;
  private static final Set<Integer> HEARTBEATS = Set.of(27, 41);
  private static final long LAST_OFFSET = 0xFFFFFFFFL;

  /** The log cannot be read from there, or another reader has taken our server id. */
  private static final Set<Integer> DISPLACED = Set.of(1236, 4052);

  static {
    CLIENT_LOG.setLevel(Level.OFF);
  }

  private final Connections connections;
  private final long serverId;
  private final Socket socket = new Socket();

  public Dump(Connections connections, long serverId) {
    this.connections = connections;
    this.serverId = serverId;
  }

  /**
   * Hands on the {@link Event.Kind#FORMAT} of a place's file, and then each event from that place,
   * until the handler returns false.
   */
  public void read(Place from, Predicate<Event> handler) {
    if (!readAvailable(from, handler)) {
      throw explain(new EOFException("the server ended the stream"));
    }
  }

  /** As {@link #read}, but returns false if the server has no more to send before that. */
  public boolean readAvailable(Place from, Predicate<Event> handler) {
    Address address = connections.address();
    Events events = new Events(from, handler);
    BinaryLogClient client =
        new BinaryLogClient(address.host(), address.port(), address.user(), address.password());
    client.setServerId(serverId);
    client.setBlocking(serverId != PASSING);
    client.setBinlogFilename(from.file());
    client.setBinlogPosition(events.place.offset());
    client.setKeepAlive(false);
    client.setConnectTimeout(20_000);
    // The server waits this long for a listener that holds the stream back.
    client.setNetWriteTimeout(86_400);
    // Newer MariaDB logs no offsets within a transaction, so every event's length is needed.
    client.setUseSendAnnotateRowsEvent(true);
    client.setSocketFactory(() -> socket);
    client.setEventDeserializer(events);
    client.registerLifecycleListener(
        new BinaryLogClient.AbstractLifecycleListener() {
          @Override
          public void onCommunicationFailure(BinaryLogClient unused, Exception fault) {
            events.end(fault);
          }
        });
    try {
      int given = connections.configuration(Map.of()).socketTimeout();
      int silence = given > 0 ? given : 30_000;
      socket.setSoTimeout(silence);
      client.setHeartbeatInterval(Math.max(1, silence / 10));
      Tls.configure(client, connections);
      client.connect();
    } catch (IOException | SQLException e) {
      events.end(e);
    } finally {
      close();
    }
    if (events.fault != null) {
      throw explain(events.fault);
    }
    return events.ended;
  }

  /** Ends a read, from any thread. */
  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The length of the event that has this header. */
  static int size(byte[] header) {
    return Math.toIntExact(new Input(header, 9, 13).unsigned(4));
  }

  private RuntimeException explain(Exception fault) {
    String action = "read the binary log";
    if (fault instanceof Handled handled) {
      return handled.fault;
    } else if (fault instanceof ServerException server
        && DISPLACED.contains(server.getErrorCode())) {
      return new RetriableException(
          ErrorCode.SOURCE_FAILED,
          "cannot %s (%s): %s".formatted(action, connections, server.getMessage()),
          "If the server no longer has that part of its log, Freshet loads the tables again.",
          fault);
    } else if (fault instanceof ServerException server) {
      return connections.translate(
          action,
          new SQLException(server.getMessage(), server.getSqlState(), server.getErrorCode()));
    }
    return connections.translate(
        action,
        fault instanceof SQLException sql
            ? sql
            : new SQLException(
                Objects.toString(fault.getMessage(), "the connection was lost"), "08000", fault));
  }

  /** A fault in what is done with an event, as opposed to one of the connection. */
  private static final class Handled extends Exception {
    final RuntimeException fault;

    Handled(RuntimeException fault) {
      this.fault = fault;
    }
  }

  private static final class Events extends EventDeserializer {
    private final Place from;
    private final Predicate<Event> handler;
    private final com.github.shyiko.mysql.binlog.event.Event nothing;
    private Place place;
    private boolean checksums;
    private boolean ended;
    private @Nullable Exception fault;

    Events(Place from, Predicate<Event> handler) {
      this.from = from;
      this.handler = handler;
      // The protocol cannot ask for an offset past 4 GiB, so the file is then read from its start.
      place = from.offset() > LAST_OFFSET ? new Place(from.file(), Place.FIRST) : from;
      EventHeaderV4 header = new EventHeaderV4();
      header.setEventType(EventType.UNKNOWN);
      nothing = new com.github.shyiko.mysql.binlog.event.Event(header, null);
    }

    @Override
    @SuppressWarnings(
        "deprecation") // The client still tells of the first event's checksum this way.
    public void setChecksumType(ChecksumType type) {
      checksums = type != ChecksumType.NONE;
    }

    @Override
    public com.github.shyiko.mysql.binlog.event.Event nextEvent(ByteArrayInputStream in)
        throws IOException {
      try {
        byte[] header = in.read(Event.HEADER);
        byte[] bytes = Arrays.copyOf(header, size(header));
        in.fill(bytes, header.length, bytes.length - header.length);
        if (accept(bytes)) {
          return nothing;
        }
        end(null);
      } catch (IOException e) {
        end(e);
      } catch (RuntimeException e) {
        end(new Handled(e));
      }
      // After any other exception the client would go on to the next event.
      throw new EOFException();
    }

    void end(@Nullable Exception cause) {
      if (!ended) {
        ended = true;
        fault = cause;
      }
    }

    private boolean accept(byte[] bytes) throws IOException {
      int code = bytes[4] & 0xFF;
      if (code == FORMAT) {
        checksums = bytes[bytes.length - 5] != 0;
      } else if (HEARTBEATS.contains(code)) {
        return true;
      }
      int length = bytes.length - (checksums ? 4 : 0);
      if (code == ROTATE) {
        Input body = new Input(bytes, Event.HEADER, length);
        long offset = body.unsigned(8);
        place = new Place(body.text(body.remaining()), offset);
        return true;
      }
      // These two are changed on their way, and are sent also when they lie before the start.
      boolean opening = code == FORMAT || code == ENCRYPTION;
      if (checksums && !opening) {
        verify(bytes, length);
      }
      Place start = place;
      long logged = new Input(bytes, 13, 17).unsigned(4);
      long advance =
          opening
              ? Math.max(0, logged - start.offset())
              : logged == 0 ? bytes.length : (logged - start.offset()) & LAST_OFFSET;
      place = new Place(start.file(), start.offset() + advance);
      if (place.offset() <= from.offset() && place.file().equals(from.file())) {
        return code != FORMAT
            || handler.test(Event.of(new Input(bytes, 0, length), from, from, false));
      }
      Event event = Event.of(new Input(bytes, 0, length), start, place, false);
      return code == PAYLOAD ? Compression.expand(event, handler) : handler.test(event);
    }

    private void verify(byte[] bytes, int length) throws IOException {
      CRC32 sum = new CRC32();
      sum.update(bytes, 0, length);
      if (sum.getValue() != new Input(bytes, length, bytes.length).unsigned(4)) {
        throw new IOException("the event at " + place + " fails its checksum");
      }
    }
  }
}
