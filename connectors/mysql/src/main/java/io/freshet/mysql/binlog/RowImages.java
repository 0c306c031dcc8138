package io.freshet.mysql.binlog;

import io.freshet.mysql.value.Input;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Steps through the rows of an insert, an update or a delete, and cuts them into their cells. */
public final class RowImages {
  private static final Set<Integer> WITH_EXTRAS = Set.of(30, 31, 32, 39, 169, 170, 171);
  private static final int FIRST_COMPRESSED = 166;
  private static final int PARTIAL_UPDATE = 39;

  /** A row before or after a change. */
  public static final class Image {
    private final BitSet present;
    private final @Nullable Input[] cells;

    /** The JSON columns whose cells are edits of the old value. */
    private final BitSet edits = new BitSet();

    private Image(BitSet present, int size) {
      this.present = present;
      this.cells = new Input[size];
    }

    /** A session can have the log leave columns out. */
    public boolean has(int place) {
      return present.get(place);
    }

    /** Whether both have a column, with the same bytes. */
    public boolean agrees(Image other, int place) {
      Input mine = cell(place);
      Input theirs = other.cell(place);
      return has(place)
          && other.has(place)
          && ((mine == null || theirs == null)
              ? mine == null && theirs == null
              : Arrays.equals(mine.rest(), theirs.rest()));
    }

    @Nullable Input cell(int place) {
      Input cell = cells[place];
      return cell == null ? null : cell.copy();
    }

    boolean isEdit(int place) {
      return edits.get(place);
    }
  }

  private final List<Field> fields;
  private final boolean partial;
  private final Input rows;
  private final Image before;
  private final Image after;

  public RowImages(Event event, TableMap map) {
    fields = map.fields();
    partial = event.code() == PARTIAL_UPDATE;
    Input in = event.body();
    in.skip(8);
    in.skip(WITH_EXTRAS.contains(event.code()) ? in.unsigned(2) - 2 : 0);
    int count = (int) in.packed();
    before = new Image(bits(in, event.kind() == Event.Kind.INSERT ? 0 : count), count);
    after = new Image(bits(in, event.kind() == Event.Kind.DELETE ? 0 : count), count);
    rows = event.code() >= FIRST_COMPRESSED ? new Input(Compression.inflate(in)) : in;
  }

  /** Moves both images to the next row, if there is one. */
  public boolean next() {
    if (rows.remaining() == 0) {
      return false;
    }
    read(before);
    after.edits.clear();
    if (partial && (rows.packed() & 1) != 0) {
      int[] documents =
          IntStream.range(0, fields.size())
              .filter(place -> fields.get(place).type == Field.JSON)
              .toArray();
      bits(rows, documents.length).stream().forEach(nth -> after.edits.set(documents[nth]));
    }
    read(after);
    return true;
  }

  public Image before() {
    return before;
  }

  public Image after() {
    return after;
  }

  private void read(Image image) {
    BitSet nulls = bits(rows, image.present.cardinality());
    int nth = 0;
    for (int place = image.present.nextSetBit(0);
        place >= 0;
        place = image.present.nextSetBit(place + 1)) {
      image.cells[place] = nulls.get(nth++) ? null : fields.get(place).cell(rows);
    }
  }

  private static BitSet bits(Input in, int count) {
    return BitSet.valueOf(in.bytes((count + 7) / 8)).get(0, count);
  }
}
