package io.freshet.sql.function.mysql;

import static io.freshet.sql.function.mysql.MysqlFunctions.argumentType;
import static io.freshet.sql.function.mysql.MysqlFunctions.constant;
import static java.util.Objects.requireNonNull;

import io.freshet.sql.function.mysql.MysqlFunctions.Body;
import io.freshet.sql.order.Weights;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import java.util.stream.IntStream;

/** LIKE, which compares character by character, and pads nothing. */
final class Wildcards {
  private static final int ANY_RUN = -1;
  private static final int ANY_ONE = -2;

  private Wildcards() {}

  /** The arguments are the text, the pattern and a constant escape character. */
  static Body like(Call call) {
    Weights weights = Weights.of(requireNonNull(argumentType(call).collation()));
    int escape = constant(call, 2).codePointAt(0);
    if (call.arguments().get(1) instanceof Expression.Literal fixed && fixed.text() != null) {
      int[] pattern = parse(fixed.text(), escape);
      return a -> matches((String) a[0], pattern, weights);
    }
    return a -> matches((String) a[0], parse((String) a[1], escape), weights);
  }

  /** An escape character at the end stands for itself. */
  private static int[] parse(String pattern, int escape) {
    int[] written = pattern.codePoints().toArray();
    IntStream.Builder symbols = IntStream.builder();
    for (int i = 0; i < written.length; i++) {
      int c = written[i];
      if (c == escape && i + 1 < written.length) {
        symbols.add(written[++i]);
      } else {
        symbols.add(c == '%' ? ANY_RUN : c == '_' ? ANY_ONE : c);
      }
    }
    return symbols.build().toArray();
  }

  /** On a mismatch only the latest percent sign need take more, so nothing is exponential. */
  private static boolean matches(String text, int[] pattern, Weights weights) {
    int t = 0;
    int p = 0;
    int resumeText = -1;
    int resumePattern = -1;
    while (t < text.length()) {
      int c = text.codePointAt(t);
      if (p < pattern.length && pattern[p] == ANY_RUN) {
        resumePattern = ++p;
        resumeText = t;
      } else if (p < pattern.length && (pattern[p] == ANY_ONE || weights.matches(c, pattern[p]))) {
        t += Character.charCount(c);
        p++;
      } else if (resumeText < 0) {
        return false;
      } else {
        resumeText += Character.charCount(text.codePointAt(resumeText));
        t = resumeText;
        p = resumePattern;
      }
    }
    while (p < pattern.length && pattern[p] == ANY_RUN) {
      p++;
    }
    return p == pattern.length;
  }
}
