package io.freshet.jdbc.storage;

import io.freshet.core.value.Dialect;
import io.freshet.core.value.Type;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Decimals in columns that have a fixed number of digits, or no scale. */
public final class Decimals {
  /** Notes how many digits followed the point, where the last was a zero. */
  public static final Storage.Spelling SCALE =
      new Storage.Spelling() {
        @Override
        public String note(Object value) {
          return value instanceof BigDecimal number && number.scale() > fraction(number)
              ? String.valueOf(number.scale())
              : "";
        }

        @Override
        public Object restore(Object stored, String note) {
          return stored instanceof BigDecimal number
              ? number.setScale(
                  Math.max(fraction(number), note.isEmpty() ? 0 : Short.parseShort(note)))
              : stored;
        }
      };

  private static final Pattern DECLARED = Pattern.compile("(?i)decimal\\((\\d+), ?(\\d+)\\)");

  /** How many digits a column has in all, and after the point. */
  public record Bounds(int precision, int scale) {
    /** Those of a numeric type; empty if it is unconstrained. */
    public static Optional<Bounds> of(Type type) {
      if (type.dialect() == Dialect.MYSQL && !type.name().startsWith("decimal")) {
        return Optional.of(new Bounds(20, 0)); // An unsigned 64-bit integer.
      } else if (type.modifiers().isEmpty()) {
        return Optional.empty();
      }
      int scale = type.modifiers().size() > 1 ? type.modifiers().get(1) : 0;
      return Optional.of(
          new Bounds(
              Math.max(type.modifiers().get(0) - Math.min(scale, 0), scale), Math.max(scale, 0)));
    }

    /** Those of a target's {@code DECIMAL(p,s)}; empty for any other type. */
    public static Optional<Bounds> declared(String type) {
      Matcher decimal = DECLARED.matcher(type);
      return decimal.matches()
          ? Optional.of(
              new Bounds(Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2))))
          : Optional.empty();
    }

    public boolean holds(Object value) {
      return value instanceof BigDecimal number
          && whole(number) <= precision - scale
          && (number.scale() <= scale || fraction(number) <= scale);
    }
  }

  private Decimals() {}

  /**
   * A column with these bounds for a type, which has the scale noted unless that is the type's own.
   */
  public static Storage bounded(
      String declared, Bounds bounds, Type type, Function<BigDecimal, Object> toCell) {
    boolean keepsScale = Bounds.of(type).filter(own -> own.scale() == bounds.scale()).isPresent();
    return Storage.of(
            declared,
            value -> toCell.apply(((BigDecimal) value).setScale(bounds.scale())),
            cell -> new BigDecimal((String) cell))
        .only(
            bounds::holds,
            "it holds finite numbers with up to %d digits before the point and %d after it"
                .formatted(bounds.precision() - bounds.scale(), bounds.scale()))
        .noting(keepsScale ? null : SCALE);
  }

  /** How many digits a number needs before the point. */
  public static int whole(BigDecimal number) {
    return number.signum() == 0 ? 0 : Math.max(0, number.precision() - number.scale());
  }

  /** How many digits a number needs after the point. */
  public static int fraction(BigDecimal number) {
    return Math.max(0, number.stripTrailingZeros().scale());
  }
}
