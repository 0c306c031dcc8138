package io.freshet.sql.function.mysql;

import io.freshet.core.text.ValueText;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.function.mysql.MysqlTypes.Family;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** MySQL's exact numbers, which it holds in nine words of nine digits. */
final class Decimals {
  private static final int WORD = 9;
  private static final int WORDS = 9;
  private static final BigDecimal UNSIGNED_END = new BigDecimal(BigInteger.ONE.shiftLeft(64));
  private static final Pattern NUMBER =
      Pattern.compile("[ \\t]*+([-+]?(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][-+]?\\d++)?)");
  private static final Pattern WHOLE_NUMBER = Pattern.compile("[ \\t]*+([-+]?\\d++)");

  private Decimals() {}

  /** An exact number, or the shortest decimal that reads back as a double. */
  static BigDecimal of(Object number) {
    if (number instanceof Long whole) {
      return BigDecimal.valueOf(whole);
    }
    return number instanceof Double real
        ? new BigDecimal(ValueText.format(real, Type.DOUBLE))
        : (BigDecimal) number;
  }

  /** The number that a text starts with, or zero. */
  static String prefix(String text, boolean whole) {
    Matcher number = (whole ? WHOLE_NUMBER : NUMBER).matcher(text);
    return number.lookingAt() ? number.group(1) : "0";
  }

  /** A quotient is cut off, not rounded, after as many whole words as the scales ask for. */
  static BigDecimal divide(BigDecimal dividend, BigDecimal divisor, int increment) {
    int words =
        Math.max(
            words(dividend.scale()) + words(divisor.scale()),
            words(dividend.scale() + divisor.scale() + increment));
    return dividend.divide(divisor, words * WORD, RoundingMode.DOWN);
  }

  /** Puts a result in its type's Java class, unless it is beyond that type. */
  static Function<BigDecimal, Object> fitting(Type type) {
    if (MysqlTypes.family(type) == Family.DECIMAL) {
      return result -> {
        int whole = Math.max(0, result.precision() - result.scale());
        if (whole > MysqlTypes.PRECISION || words(whole) + words(result.scale()) > WORDS) {
          throw outOfRange("DECIMAL");
        }
        return result;
      };
    }
    boolean unsigned = MysqlTypes.isUnsigned(type);
    return result -> {
      if (unsigned && (result.signum() < 0 || result.compareTo(UNSIGNED_END) >= 0)) {
        throw outOfRange("BIGINT UNSIGNED");
      } else if (type.kind() == Type.Kind.NUMERIC) {
        return result;
      } else if (result.toBigInteger().bitLength() >= Long.SIZE) {
        throw outOfRange("BIGINT");
      }
      return result.longValue();
    };
  }

  /** The integer of the type that has the same 64 bits. */
  static Object wrap(BigDecimal integer, Type type) {
    long bits = integer.longValue();
    if (type.kind() != Type.Kind.NUMERIC) {
      return bits;
    }
    return bits < 0 ? BigDecimal.valueOf(bits).add(UNSIGNED_END) : BigDecimal.valueOf(bits);
  }

  static EvaluationException outOfRange(String type) {
    return new EvaluationException(type + " value is out of range");
  }

  private static int words(int digits) {
    return (digits + WORD - 1) / WORD;
  }
}
