package io.freshet.log.frame;

import io.freshet.core.json.Json;
import io.freshet.core.row.Row;
import io.freshet.core.row.RowCodec;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.source.Change;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** Writes messages as the schema describes them, without building generic records first. */
final class MessageWriter {
  private final Encoder out;

  MessageWriter(Encoder out) {
    this.out = out;
  }

  void writeAll(List<? extends Message> messages) throws IOException {
    array(messages, this::message);
  }

  private void message(Message message) throws IOException {
    if (message instanceof Message.Define define) {
      json(Branch.DEFINE, define.definition());
    } else if (message instanceof Message.Load load) {
      branch(Branch.LOAD);
      out.writeLong(load.table());
      array(load.rows(), this::row);
    } else if (message instanceof Message.Loaded loaded) {
      branch(Branch.LOADED);
      out.writeLong(loaded.table());
    } else if (message instanceof Message.Changes changes) {
      branch(Branch.CHANGES);
      out.writeLong(changes.table());
      array(changes.changes(), this::change);
    } else if (message instanceof Message.Commit commit) {
      branch(Branch.COMMIT);
      commit(commit);
    } else if (message instanceof Message.Bookmark bookmark) {
      json(Branch.BOOKMARK, bookmark);
    } else if (message instanceof Message.Install install) {
      json(Branch.INSTALL, install.generation());
    } else if (message instanceof Message.Batch batch) {
      branch(Branch.BATCH);
      batch(batch);
    } else if (message instanceof Message.Progress progress) {
      branch(Branch.PROGRESS);
      out.writeInt(progress.partition());
      array(progress.closed(), out::writeLong);
    } else if (message instanceof Message.Resume) {
      branch(Branch.RESUME);
    } else if (message instanceof Message.Start start) {
      json(Branch.START, start.generation());
    } else if (message instanceof Message.Deltas deltas) {
      branch(Branch.DELTAS);
      out.writeLong(deltas.generation());
      array(deltas.rows(), this::weightedRow);
    } else if (message instanceof Message.Run run) {
      json(Branch.RUN, run);
    } else if (message instanceof Message.Readers readers) {
      json(Branch.READERS, readers);
    } else {
      Message.EpochEnd end = (Message.EpochEnd) message;
      branch(Branch.EPOCH_END);
      out.writeLong(end.epoch());
      commit(end.commit());
      array(end.generations(), this::standing);
    }
  }

  private void batch(Message.Batch batch) throws IOException {
    out.writeLong(batch.epoch());
    out.writeLong(batch.generation());
    out.writeInt(batch.node());
    out.writeInt(batch.input());
    array(batch.rows(), this::weightedRow);
    optional(batch.cursor(), cursor -> out.writeBytes(cursor.array()));
  }

  private void change(Change change) throws IOException {
    out.writeEnum(Branch.CHANGE_KINDS.indexOf(change.kind()));
    optional(change.before(), this::row);
    optional(change.after(), this::row);
  }

  private void commit(Message.Commit commit) throws IOException {
    out.writeLong(commit.position());
    out.writeLong(ChronoUnit.MICROS.between(Instant.EPOCH, commit.time()));
    out.writeBoolean(commit.marked());
  }

  private void standing(Message.Standing standing) throws IOException {
    out.writeLong(standing.generation());
    out.writeBoolean(standing.filled());
    optional(standing.error(), out::writeString);
  }

  private void weightedRow(WeightedRow row) throws IOException {
    row(row.row());
    out.writeLong(row.weight());
  }

  private void row(Row row) throws IOException {
    RowCodec.write(row, out);
  }

  private void json(Branch branch, Object value) throws IOException {
    branch(branch);
    out.writeString(Json.write(value));
  }

  private void branch(Branch branch) throws IOException {
    out.writeIndex(Branch.IN_ORDER.indexOf(branch));
  }

  private <T> void array(List<? extends T> items, Part<T> part) throws IOException {
    out.writeArrayStart();
    out.setItemCount(items.size());
    for (T item : items) {
      part.write(item);
    }
    out.writeArrayEnd();
  }

  private <T> void optional(@Nullable T value, Part<T> part) throws IOException {
    out.writeIndex(value == null ? 0 : 1);
    if (value != null) {
      part.write(value);
    }
  }

  private interface Part<T> {
    void write(T value) throws IOException;
  }
}
