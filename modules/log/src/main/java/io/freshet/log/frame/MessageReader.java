package io.freshet.log.frame;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.freshet.core.json.Json;
import io.freshet.core.row.Row;
import io.freshet.core.row.RowCodec;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.source.Change;
import io.freshet.core.target.Generation;
import io.freshet.core.value.Bytes;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.PlannedGeneration;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.io.BinaryDecoder;
import org.jspecify.annotations.Nullable;

/** Reads what {@link MessageWriter} wrote. */
final class MessageReader {
  private final BinaryDecoder in;

  MessageReader(BinaryDecoder in) {
    this.in = in;
  }

  List<Message> readAll() throws IOException {
    return array(this::message);
  }

  private Message message() throws IOException {
    return switch (Branch.IN_ORDER.get(in.readIndex())) {
      case DEFINE -> new Message.Define(json(Definition.class));
      case LOAD -> new Message.Load(in.readLong(), array(this::row));
      case LOADED -> new Message.Loaded(in.readLong());
      case CHANGES -> new Message.Changes(in.readLong(), array(this::change));
      case COMMIT -> commit();
      case BOOKMARK -> json(Message.Bookmark.class);
      case INSTALL -> new Message.Install(json(PlannedGeneration.class));
      case BATCH ->
          new Message.Batch(
              in.readLong(),
              in.readLong(),
              in.readInt(),
              in.readInt(),
              array(this::weightedRow),
              optional(() -> new Bytes(RowCodec.readBytes(in))));
      case PROGRESS -> new Message.Progress(in.readInt(), array(in::readLong));
      case RESUME -> new Message.Resume();
      case START -> new Message.Start(json(Generation.class));
      case DELTAS -> new Message.Deltas(in.readLong(), array(this::weightedRow));
      case EPOCH_END -> new Message.EpochEnd(in.readLong(), commit(), array(this::standing));
      case RUN -> json(Message.Run.class);
      case READERS -> json(Message.Readers.class);
    };
  }

  private Change change() throws IOException {
    return new Change(
        Branch.CHANGE_KINDS.get(in.readEnum()), optional(this::row), optional(this::row));
  }

  private Message.Commit commit() throws IOException {
    return new Message.Commit(
        in.readLong(), Instant.EPOCH.plus(in.readLong(), ChronoUnit.MICROS), in.readBoolean());
  }

  private Message.Standing standing() throws IOException {
    return new Message.Standing(in.readLong(), in.readBoolean(), optional(this::text));
  }

  private WeightedRow weightedRow() throws IOException {
    return new WeightedRow(row(), in.readLong());
  }

  /** Avro's own would first allocate whatever length a damaged frame claims. */
  private String text() throws IOException {
    return new String(RowCodec.readBytes(in), UTF_8);
  }

  private Row row() throws IOException {
    return RowCodec.read(in);
  }

  private <T> T json(Class<T> type) throws IOException {
    return requireNonNull(Json.read(text(), type));
  }

  private <T> List<T> array(Part<T> part) throws IOException {
    List<T> items = new ArrayList<>();
    for (long block = in.readArrayStart(); block > 0; block = in.arrayNext()) {
      for (long i = 0; i < block; i++) {
        items.add(part.read());
      }
    }
    return items;
  }

  private <T> @Nullable T optional(Part<T> part) throws IOException {
    return in.readIndex() == 0 ? null : part.read();
  }

  private interface Part<T> {
    T read() throws IOException;
  }
}
