package io.freshet.log.frame;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.refresh.Group;
import io.freshet.core.refresh.Method;
import io.freshet.core.refresh.Timing;
import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.source.Change;
import io.freshet.core.source.Position;
import io.freshet.core.target.Generation;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewTable;
import io.freshet.core.value.ArrayValue;
import io.freshet.core.value.Bytes;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Interval;
import io.freshet.core.value.NonFinite;
import io.freshet.core.value.Type;
import io.freshet.core.value.Unchanged;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.Layout;
import io.freshet.log.definition.MirroredTable;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.definition.PlannedGroup;
import io.freshet.log.definition.StoredViews;
import io.freshet.log.definition.WatchedTable;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageDecoder;
import org.apache.avro.message.BinaryMessageEncoder;
import org.junit.jupiter.api.Test;

class FramesTest {
  private static final Row EVERY_KIND =
      Row.of(
          null,
          true,
          Long.MIN_VALUE,
          Float.NaN,
          -0.0,
          "naïve 😀",
          new Bytes(new byte[] {0, -1}),
          new BigDecimal("-12.3400"),
          new BigDecimal("123456789012345678901234567890.000000001"),
          NonFinite.NAN,
          new Interval(-14, 3, 5),
          ArrayValue.of(Arrays.asList("a", null)),
          ArrayValue.of(List.of()),
          Unchanged.VALUE);

  private static final Table TABLE =
      new Table(
          new TableName("a b", "c"),
          List.of(new Column("tags", Type.arrayOf(Type.TEXT.withCollation(Collation.C)), true)),
          List.of(0),
          List.of(),
          "v");

  private static final PlannedGeneration GENERATION =
      new PlannedGeneration(
          new Generation(
              2,
              new ViewTable(
                  new ViewName(null, "v"), TABLE.columns(), List.of(), List.of(), true, 60_000),
              "why"),
          5,
          true,
          "{}",
          "hash",
          List.of(1L),
          null);

  private static final Message.Commit COMMIT =
      new Message.Commit(9, Instant.parse("2026-01-02T03:04:05.000006Z"), true);

  private static final List<Message> ONE_OF_EACH =
      List.of(
          new Message.Define(
              new Definition(
                  "id",
                  1,
                  new Layout(7, 3),
                  2,
                  List.of(new MirroredTable(1, TABLE)),
                  List.of(new WatchedTable(4, TABLE)),
                  List.of(
                      new PlannedGroup(
                          5,
                          new Group("g", Method.FAST, Timing.every(Duration.ofHours(1))),
                          List.of(4L))),
                  List.of(GENERATION),
                  new StoredViews(
                      "views.sql",
                      "--",
                      List.of(new ViewName(null, "gone")),
                      List.of("a.*"),
                      List.of("a.b")),
                  Map.of("topic", "id"))),
          new Message.Load(1, List.of(EVERY_KIND, Row.EMPTY)),
          new Message.Loaded(1),
          new Message.Changes(
              1,
              List.of(
                  Change.insert(EVERY_KIND),
                  Change.update(null, Row.of(1L)),
                  Change.delete(Row.of(2L)),
                  Change.truncate())),
          COMMIT,
          new Message.Bookmark(
              new Position(9, "t"), List.of(1L), 77, Map.of(1L, 5L), Map.of(4L, 8L)),
          new Message.Install(GENERATION),
          new Message.Batch(
              4, 2, -1, 1, List.of(new WeightedRow(Row.of("x"), -3)), new Bytes(new byte[] {7})),
          new Message.Progress(2, List.of(4L, 3L)),
          new Message.Resume(),
          new Message.Start(GENERATION.generation()),
          new Message.Deltas(2, List.of(new WeightedRow(EVERY_KIND, 1))),
          new Message.EpochEnd(
              4,
              COMMIT,
              List.of(new Message.Standing(2, true, "oops"), new Message.Standing(3, false, null))),
          new Message.Run(3, "why", 1_000, Map.of(2L, 40L), true),
          new Message.Readers(List.of(new Message.Reader("topic", "there", 6, 100))));

  @Test
  void everyKindOfMessageAndValueComesBackAsItWas() {
    assertThat(ONE_OF_EACH.stream().map(Object::getClass).toList())
        .containsExactlyInAnyOrder(Message.class.getPermittedSubclasses());
    assertThat(Frames.decode(Frames.encode(ONE_OF_EACH))).isEqualTo(ONE_OF_EACH);
  }

  @Test
  void avrosOwnReaderAndWriterAgreeWithOurs() throws IOException {
    byte[] ours = Frames.encode(ONE_OF_EACH);
    GenericRecord frame =
        new BinaryMessageDecoder<GenericRecord>(GenericData.get(), Frames.SCHEMA).decode(ours);
    ByteBuffer theirs =
        new BinaryMessageEncoder<GenericRecord>(GenericData.get(), Frames.SCHEMA).encode(frame);
    assertThat(theirs).isEqualTo(ByteBuffer.wrap(ours));
    assertThat((List<?>) frame.get("messages"))
        .map(message -> ((GenericRecord) message).getSchema().getName())
        .isEqualTo(
            ONE_OF_EACH.stream().map(message -> message.getClass().getSimpleName()).toList());
  }

  @Test
  void theSchemaOfFormatOneStaysAsItIs() {
    // Stored frames name this fingerprint. A new schema goes in a file of its own, beside this one.
    assertThat(SchemaNormalization.parsingFingerprint64(Frames.SCHEMA))
        .isEqualTo(-7703104108583049166L);
  }

  @Test
  void aStoredFrameOfFormatOneStillOpens() throws IOException {
    // The schema does not cover the records that frames hold as JSON. This file never changes.
    try (InputStream stored = FramesTest.class.getResourceAsStream("frame-v1.hex")) {
      String hex = new String(stored.readAllBytes(), UTF_8).replace("\n", "");
      assertThat(Frames.decode(HexFormat.of().parseHex(hex))).isEqualTo(ONE_OF_EACH);
    }
  }

  @Test
  void aFrameOfAnotherSchemaOrCutShortIsRefused() {
    byte[] frame = Frames.encode(ONE_OF_EACH);
    byte[] foreign = frame.clone();
    foreign[5]++;
    for (byte[] bad : List.of(foreign, Arrays.copyOf(frame, frame.length - 3), new byte[0])) {
      assertThatThrownBy(() -> Frames.decode(bad))
          .isInstanceOfSatisfying(
              FreshetException.class,
              error -> assertThat(error.code()).isEqualTo(ErrorCode.FORMAT_UNKNOWN));
    }
  }
}
