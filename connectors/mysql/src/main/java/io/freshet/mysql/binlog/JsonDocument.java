package io.freshet.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.json.Json;
import io.freshet.mysql.value.Input;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One of MySQL's JSON values, read from its binary form, which the log may follow with edits. */
final class JsonDocument {
  private static final int REPLACE = 0;
  private static final int INSERT = 1;
  private static final int REMOVE = 2;

  private static final Pattern STEP =
      Pattern.compile("\\.(\"(?:[^\"\\\\]|\\\\.)*+\"|[^.\\[]+)|\\[(last-?)?(\\d*)]");

  /** The server's order of an object's members. */
  private static final Comparator<String> SHORTER_FIRST =
      Comparator.comparing(
          key -> key.getBytes(UTF_8),
          Comparator.<byte[]>comparingInt(key -> key.length)
              .thenComparing(Arrays::compareUnsigned));

  // Just one of the three is set.
  private @Nullable String scalar;
  private @Nullable List<JsonDocument> elements;
  private @Nullable Map<String, JsonDocument> members;

  private JsonDocument() {}

  /** No bytes, which a lax SQL mode leaves in a NOT NULL column, are JSON's null. */
  static JsonDocument read(Input in) {
    try {
      Allowance allowance = new Allowance(in.remaining());
      return in.remaining() == 0 ? scalar("null") : read(in.next(), in, allowance);
    } catch (IndexOutOfBoundsException | IllegalArgumentException | ArithmeticException e) {
      throw damaged(e);
    }
  }

  /** Applies the edits of a partial update. Returns false if one names no place in the document. */
  boolean edit(Input edits) {
    try {
      return editAll(edits);
    } catch (IndexOutOfBoundsException | IllegalArgumentException | FreshetException e) {
      throw damaged(e);
    }
  }

  private boolean editAll(Input edits) {
    while (edits.remaining() > 0) {
      int operation = edits.next();
      String path = edits.text(edits.packed());
      JsonDocument value = operation == REMOVE ? scalar("null") : read(edits.slice(edits.packed()));
      if (!edit(operation, path.substring(1), value)) {
        return false;
      }
    }
    return true;
  }

  @Override
  public String toString() {
    return print(new StringBuilder()).toString();
  }

  private StringBuilder print(StringBuilder text) {
    String separator = "";
    if (elements != null) {
      text.append('[');
      for (JsonDocument element : elements) {
        element.print(text.append(separator));
        separator = ", ";
      }
      return text.append(']');
    } else if (members != null) {
      text.append('{');
      for (Map.Entry<String, JsonDocument> member : members.entrySet()) {
        member
            .getValue()
            .print(text.append(separator).append(JsonScalars.string(member.getKey())).append(": "));
        separator = ", ";
      }
      return text.append('}');
    }
    return text.append(scalar);
  }

  private boolean edit(int operation, String path, JsonDocument value) {
    if (path.isEmpty()) {
      scalar = value.scalar;
      elements = value.elements;
      members = value.members;
      return operation == REPLACE;
    }
    Matcher step = STEP.matcher(path);
    if (!step.lookingAt()) {
      return false;
    }
    String rest = path.substring(step.end());
    boolean here = rest.isEmpty() && operation != REPLACE;
    if (step.group(1) != null && members != null) {
      String name =
          step.group(1).startsWith("\"") ? Json.read(step.group(1), String.class) : step.group(1);
      if (here) {
        return operation == INSERT
            ? members.put(name, value) == null
            : members.remove(name) != null;
      }
      JsonDocument member = members.get(name);
      return member != null && member.edit(operation, rest, value);
    } else if (step.group(1) == null && elements != null) {
      long count = step.group(3).isEmpty() ? 0 : Long.parseLong(step.group(3));
      long index = step.group(2) == null ? count : elements.size() - 1 - count;
      if (here && operation == INSERT) {
        elements.add((int) Math.max(0, Math.min(index, elements.size())), value);
        return true;
      }
      return index >= 0
          && index < elements.size()
          && (here
              ? elements.remove((int) index) != null
              : elements.get((int) index).edit(operation, rest, value));
    }
    return false;
  }

  private static JsonDocument read(int type, Input in, Allowance allowance) {
    allowance.spend(1);
    return switch (type) {
      case 0, 1, 2, 3 -> container(in, type < 2, type % 2 == 0 ? 2 : 4, allowance);
      case 4 -> scalar(List.of("null", "true", "false").get(in.next()));
      case 5, 7, 9 -> scalar(Long.toString(in.signed(1 << ((type - 3) / 2))));
      case 6, 8, 10 -> scalar(Long.toUnsignedString(in.unsigned(1 << ((type - 4) / 2))));
      case 11 -> scalar(JsonScalars.number(Double.longBitsToDouble(in.unsigned(8))));
      case 12 -> scalar(JsonScalars.string(in.text(allowance.spend(length(in)))));
      case 15 -> scalar(JsonScalars.opaque(in.next(), in.slice(allowance.spend(length(in)))));
      default -> throw new IllegalArgumentException("the unknown type " + type);
    };
  }

  /**
   * Its head has each key's offset and length, then each value's type and offset, or the value if
   * it fits.
   */
  private static JsonDocument container(
      Input whole, boolean object, int width, Allowance allowance) {
    allowance.enter();
    Input head = whole.copy();
    int count = (int) head.unsigned(width);
    head.skip(width);
    Input keys = head.slice(object ? count * (width + 2L) : 0);
    List<JsonDocument> values = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int type = head.next();
      boolean inline = type >= 4 && type <= (width == 2 ? 6 : 8);
      values.add(
          read(type, inline ? head.slice(width) : at(whole, head.unsigned(width)), allowance));
    }
    allowance.leave();
    JsonDocument document = new JsonDocument();
    if (object) {
      Map<String, JsonDocument> members = new TreeMap<>(SHORTER_FIRST);
      values.forEach(
          value ->
              members.put(
                  at(whole, keys.unsigned(width)).text(allowance.spend(keys.unsigned(2))), value));
      document.members = members;
    } else {
      document.elements = values;
    }
    return document;
  }

  private static Input at(Input whole, long offset) {
    Input in = whole.copy();
    in.skip(offset);
    return in;
  }

  /** Seven bits a byte, the lowest first. */
  private static long length(Input in) {
    long length = 0;
    for (int shift = 0; shift < Integer.SIZE; shift += 7) {
      long next = in.next();
      length |= (next & 0x7F) << shift;
      if (next < 0x80) {
        return length;
      }
    }
    throw new IllegalArgumentException("a length has more than five bytes");
  }

  private static FreshetException damaged(RuntimeException cause) {
    return new FreshetException(
        ErrorCode.SOURCE_FAILED,
        "the binary log has a JSON value that is damaged, or in a form that this release does not read",
        "Check the log with mysqlbinlog --verify-binlog-checksum. If it is sound, report this as a bug.",
        cause);
  }

  private static JsonDocument scalar(String text) {
    JsonDocument document = new JsonDocument();
    document.scalar = text;
    return document;
  }

  /** A sound document spells each part once. Damaged offsets could lead to one again and again. */
  private static final class Allowance {
    /** The server stops at 100. */
    private static final int DEEPEST = 200;

    private long bytes;
    private int depth;

    Allowance(long bytes) {
      this.bytes = bytes;
    }

    long spend(long count) {
      bytes -= count;
      if (bytes < 0) {
        throw new IllegalArgumentException("its parts overlap");
      }
      return count;
    }

    void enter() {
      if (++depth > DEEPEST) {
        throw new IllegalArgumentException("it is nested more than " + DEEPEST + " deep");
      }
    }

    void leave() {
      depth--;
    }
  }
}
