package io.freshet.sql.order;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/**
 * Gives each code point a short list of numbers. Neighbours whose lists are the same, or count up
 * in their last number, make one run, and a run lasts until the next begins.
 */
public final class CodePointMap {
  /** The first character of the text form. Plans store that form, so a change needs another. */
  private static final String FORMAT = "1";

  /** The code points below this are looked up without a search. */
  private static final int COMMON = 0x250;

  @SuppressWarnings("ArrayRecordComponent") // Runs are never compared.
  private record Run(int start, int[] first, int step) {
    int[] at(int codePoint) {
      if (step == 0 || codePoint == start) {
        return first;
      }
      int[] numbers = first.clone();
      numbers[numbers.length - 1] += codePoint - start;
      return numbers;
    }
  }

  private final List<Run> runs;
  private final int[] starts;
  private final int[][] common = new int[COMMON][];

  private CodePointMap(List<Run> runs) {
    this.runs = runs;
    this.starts = runs.stream().mapToInt(Run::start).toArray();
    Arrays.setAll(common, this::search);
  }

  /** The numbers of a code point, which the caller leaves as they are. */
  public int[] get(int codePoint) {
    return codePoint < COMMON ? common[codePoint] : search(codePoint);
  }

  private int[] search(int codePoint) {
    int found = Arrays.binarySearch(starts, codePoint);
    return runs.get(found >= 0 ? found : -found - 2).at(codePoint);
  }

  /** A compact text. Each number is told by how far it is from the same one of the run before. */
  public String encode() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream deflated = new DeflaterOutputStream(bytes)) {
      Encoder out = EncoderFactory.get().binaryEncoder(deflated, null);
      out.writeInt(runs.size());
      Run before = new Run(0, new int[0], 0);
      for (Run run : runs) {
        out.writeInt(run.start - before.start);
        out.writeInt(2 * run.first.length + run.step);
        int[] near = Arrays.copyOf(before.at(run.start), run.first.length);
        for (int i = 0; i < near.length; i++) {
          out.writeInt(run.first[i] - near[i]);
        }
        before = run;
      }
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return FORMAT + Base64.getEncoder().encodeToString(bytes.toByteArray());
  }

  public static CodePointMap decode(String text) {
    if (!text.startsWith(FORMAT)) {
      throw new FreshetException(
          ErrorCode.FORMAT_UNKNOWN,
          "a stored table of characters is in a format that this release cannot read",
          "Run the release of Freshet that wrote it, or a later one.");
    }
    byte[] bytes = Base64.getDecoder().decode(text.substring(FORMAT.length()));
    try (InputStream inflated = new InflaterInputStream(new ByteArrayInputStream(bytes))) {
      Decoder in = DecoderFactory.get().binaryDecoder(inflated, null);
      List<Run> runs = new ArrayList<>();
      Run before = new Run(0, new int[0], 0);
      for (int left = in.readInt(); left > 0; left--) {
        int start = before.start + in.readInt();
        int shape = in.readInt();
        int[] first = Arrays.copyOf(before.at(start), shape / 2);
        for (int i = 0; i < first.length; i++) {
          first[i] += in.readInt();
        }
        before = new Run(start, first, shape % 2);
        runs.add(before);
      }
      return new CodePointMap(runs);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Takes code points in rising order, from zero. One that is left out continues its run. */
  public static final class Builder {
    private final List<Run> runs = new ArrayList<>();

    public void add(int codePoint, int... numbers) {
      Run last = runs.isEmpty() ? null : runs.get(runs.size() - 1);
      if (last != null && Arrays.equals(last.at(codePoint), numbers)) {
        return;
      }
      if (last != null && codePoint == last.start + 1 && last.first.length > 0) {
        Run counting = new Run(last.start, last.first, 1);
        if (Arrays.equals(counting.at(codePoint), numbers)) {
          runs.set(runs.size() - 1, counting);
          return;
        }
      }
      runs.add(new Run(codePoint, numbers, 0));
    }

    public CodePointMap build() {
      return new CodePointMap(List.copyOf(runs));
    }
  }
}
