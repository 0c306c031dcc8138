package io.freshet.sql.function;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.util.function.DoubleBinaryOperator;

/**
 * The host's C library of mathematics. PostgreSQL calls its own host's, and Java's differs from
 * that in the last bit of many results.
 */
final class Libm {
  static {
    Native.register(Libm.class, Platform.MATH_LIBRARY_NAME);
  }

  private Libm() {}

  /** The function of a SQL name. One that takes a single argument ignores the second. */
  static DoubleBinaryOperator function(String name) {
    return switch (name) {
      case "exp" -> (x, y) -> exp(x);
      case "ln" -> (x, y) -> log(x);
      case "log10" -> (x, y) -> log10(x);
      case "cbrt" -> (x, y) -> cbrt(x);
      case "sin" -> (x, y) -> sin(x);
      case "cos" -> (x, y) -> cos(x);
      case "tan" -> (x, y) -> tan(x);
      case "asin" -> (x, y) -> asin(x);
      case "acos" -> (x, y) -> acos(x);
      case "atan" -> (x, y) -> atan(x);
      case "atan2" -> Libm::atan2;
      case "power" -> Libm::pow;
      default -> throw new IllegalArgumentException(name);
    };
  }

  private static native double exp(double x);

  private static native double log(double x);

  private static native double log10(double x);

  private static native double cbrt(double x);

  private static native double sin(double x);

  private static native double cos(double x);

  private static native double tan(double x);

  private static native double asin(double x);

  private static native double acos(double x);

  private static native double atan(double x);

  private static native double atan2(double x, double y);

  private static native double pow(double x, double y);
}
