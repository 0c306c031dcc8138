package io.freshet.mysql.binlog;

import io.freshet.mysql.catalog.Collations;
import io.freshet.mysql.value.Input;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A column as a {@link TableMap} has it. Its map fills it in. */
final class Field {
  static final int TINY = 1;
  static final int SHORT = 2;
  static final int LONG = 3;
  static final int FLOAT = 4;
  static final int DOUBLE = 5;
  static final int LONGLONG = 8;
  static final int INT24 = 9;
  static final int DATE = 10;
  static final int YEAR = 13;
  static final int VARCHAR = 15;
  static final int BIT = 16;
  static final int TIMESTAMP = 17;
  static final int DATETIME = 18;
  static final int TIME = 19;
  static final int COMPRESSED_BLOB = 140;
  static final int COMPRESSED_VARCHAR = 141;
  static final int VECTOR = 242;
  static final int JSON = 245;
  static final int DECIMAL = 246;
  static final int ENUM = 247;
  static final int SET = 248;
  static final int BLOB = 252;
  static final int STRING = 254;
  static final int GEOMETRY = 255;

  final int type;

  /** As its type declares them. */
  final List<Integer> modifiers;

  /**
   * A value's bytes; if negative, those of the length that comes before it; 0 for an unknown type.
   */
  private final int width;

  String name = "";
  int collation = Collations.BINARY;
  List<byte[]> labels = List.of();

  /** Null if the map leaves it open. */
  @Nullable Boolean unsigned;

  private Field(int type, int width, Integer... modifiers) {
    this.type = type;
    this.width = width;
    this.modifiers = List.of(modifiers);
  }

  /** Takes from the map's metadata what belongs to a column of this type. */
  static Field read(int type, Input metadata) {
    return switch (type) {
      case TINY, YEAR -> new Field(type, 1);
      case SHORT -> new Field(type, 2);
      case INT24, DATE -> new Field(type, 3);
      case LONG -> new Field(type, 4);
      case LONGLONG -> new Field(type, 8);
      case FLOAT, DOUBLE -> new Field(type, metadata.next());
      case BLOB, COMPRESSED_BLOB, GEOMETRY, JSON, VECTOR -> new Field(type, -metadata.next());
      case VARCHAR, COMPRESSED_VARCHAR -> new Field(type, metadata.unsigned(2) > 255 ? -2 : -1);
      case BIT -> {
        int bits = metadata.next() + 8 * metadata.next();
        yield new Field(type, (bits + 7) / 8, bits);
      }
      case TIME, TIMESTAMP, DATETIME -> {
        int digits = metadata.next();
        int width = (type == TIME ? 3 : type == TIMESTAMP ? 4 : 5) + (digits + 1) / 2;
        yield digits == 0 ? new Field(type, width) : new Field(type, width, digits);
      }
      case DECIMAL -> {
        int precision = metadata.next();
        int scale = metadata.next();
        yield new Field(
            type, decimalWidth(precision - scale) + decimalWidth(scale), precision, scale);
      }
      case STRING -> {
        // Two bits of the real type are borrowed, inverted, for a length over 255.
        int first = metadata.next();
        int length = (~first & 0x30) << 4 | metadata.next();
        int real = first | 0x30;
        yield real == STRING
            ? new Field(real, length > 255 ? -2 : -1, length)
            : new Field(real, length);
      }
      default -> new Field(type, 0);
    };
  }

  boolean isKnown() {
    return width != 0;
  }

  boolean isOneOf(int... types) {
    return Arrays.stream(types).anyMatch(one -> one == type);
  }

  /** Takes this column's value from a row. */
  Input cell(Input row) {
    return row.slice(width > 0 ? width : row.unsigned(-width));
  }

  /** Nine digits take four bytes. */
  private static int decimalWidth(int digits) {
    return digits / 9 * 4 + (digits % 9 + 1) / 2;
  }
}
