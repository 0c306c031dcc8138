package io.freshet.sql.function;

import io.freshet.core.value.NonFinite;
import io.freshet.sql.expression.EvaluationException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code to_char} of integers and numerics, for patterns that no locale changes. */
final class NumberFormat {
  private static final Pattern SHAPE =
      Pattern.compile("(FM|fm)?(\\$?)([09](?:,?[09]){0,99})(?:\\.([09]{1,99}))?(%?)");

  private final boolean tight;
  private final String prefix;
  private final String whole;
  private final String fraction;
  private final String suffix;

  private NumberFormat(String pattern) {
    Matcher parts = SHAPE.matcher(pattern);
    if (!parts.matches()) {
      throw new NotFastException("to_char with the pattern '" + pattern + "'", null);
    }
    tight = parts.group(1) != null;
    prefix = parts.group(2);
    whole = parts.group(3);
    fraction = Objects.requireNonNullElse(parts.group(4), "");
    suffix = parts.group(5);
  }

  static void register(FunctionTable.Section table) {
    for (String type : List.of("int", "bigint", "numeric")) {
      table.bound(
          "to_char(" + type + ", text): text",
          site -> site.unary(new NumberFormat(site.constant(1, "pattern"))::format));
    }
    table.refused("to_char(real, text): text");
    table.refused("to_char(float8, text): text");
  }

  private String format(Object number) {
    if (number instanceof NonFinite) {
      throw new EvaluationException("Freshet does not format NaN or an infinity with to_char");
    }
    BigDecimal value =
        (number instanceof Long integer ? BigDecimal.valueOf(integer) : (BigDecimal) number)
            .setScale(fraction.length(), RoundingMode.HALF_UP);
    String sign = value.signum() < 0 ? "-" : tight ? "" : " ";
    List<String> parts = Strings.split(value.abs().toPlainString(), ".");
    String digits = parts.get(0);
    if (digits.length() > whole.replace(",", "").length()) {
      String places = fraction.isEmpty() ? whole : whole + "." + fraction;
      return prefix + sign + places.replaceAll("[09]", "#") + suffix;
    }
    if (fraction.isEmpty()) {
      return prefix + beforePoint(sign, digits) + suffix;
    }
    String after = afterPoint(parts.get(1));
    boolean bare = digits.equals("0") && !after.isEmpty();
    return prefix + beforePoint(sign, bare ? "" : digits) + "." + after + suffix;
  }

  /**
   * Fills the places from the right. Zeros go back to the pattern's first 0, then comes the sign.
   */
  private String beforePoint(String sign, String digits) {
    StringBuilder reversed = new StringBuilder();
    int zerosFrom = whole.contains("0") ? whole.indexOf('0') : whole.length();
    int unwritten = digits.length();
    int at = whole.length() - 1;
    for (; unwritten > 0 || at >= zerosFrom; at--) {
      reversed.append(
          whole.charAt(at) == ',' ? ',' : unwritten > 0 ? digits.charAt(--unwritten) : '0');
    }
    return " ".repeat(tight ? 0 : at + 1) + sign + reversed.reverse();
  }

  private String afterPoint(String digits) {
    int end = digits.length();
    while (tight && end > fraction.lastIndexOf('0') + 1 && digits.charAt(end - 1) == '0') {
      end--;
    }
    return digits.substring(0, end);
  }
}
