package io.freshet.sql.function;

import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.util.ULocale;
import io.freshet.core.value.Collation;
import io.freshet.sql.order.LibcLocale;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Which characters are letters under a collation, and how their case changes. */
sealed interface Letters {
  int lower(int codePoint);

  int upper(int codePoint);

  /** The members of a class that regular expressions write as {@code [:alpha:]}. */
  IntPredicate members(String className);

  default String lower(String text) {
    return map(text, this::lower);
  }

  default String upper(String text) {
    return map(text, this::upper);
  }

  /** Gives a capital to the start of each word, as {@code initcap} does. */
  default UnaryOperator<String> capitalizer() {
    IntPredicate inWord = members("alnum");
    return text -> {
      StringBuilder out = new StringBuilder(text.length());
      boolean within = false;
      for (int c : text.codePoints().toArray()) {
        int mapped = within ? lower(c) : upper(c);
        out.appendCodePoint(mapped);
        within = inWord.test(mapped);
      }
      return out.toString();
    };
  }

  private static String map(String text, IntUnaryOperator mapping) {
    StringBuilder out = new StringBuilder(text.length());
    for (int at = 0; at < text.length(); at += Character.charCount(text.codePointAt(at))) {
      out.appendCodePoint(mapping.applyAsInt(text.codePointAt(at)));
    }
    return out.toString();
  }

  static boolean isAscii(Collation collation) {
    return collation.provider() == Collation.Provider.BINARY
        && collation.locale().matches("C|POSIX");
  }

  static boolean exists(Collation collation) {
    return isAscii(collation)
        || collation.provider() == Collation.Provider.ICU
        || LibcLocale.open(collation.locale()).isPresent();
  }

  static Letters of(Collation collation) {
    if (isAscii(collation)) {
      return new Ascii();
    }
    return collation.provider() == Collation.Provider.ICU
        ? new Icu(new ULocale(collation.locale()))
        : new Libc(LibcLocale.require(collation.locale()));
  }

  /** Under C, only ASCII has letters. */
  final class Ascii implements Letters {
    @Override
    public int lower(int codePoint) {
      return codePoint < 0x80 ? Character.toLowerCase(codePoint) : codePoint;
    }

    @Override
    public int upper(int codePoint) {
      return codePoint < 0x80 ? Character.toUpperCase(codePoint) : codePoint;
    }

    @Override
    public IntPredicate members(String className) {
      if (className.equals("space")) {
        return c -> c == ' ' || (c >= '\t' && c <= '\r');
      }
      return new Icu(ULocale.ROOT).members(className).and(c -> c < 0x80);
    }
  }

  /** The C library maps one character at a time. The commonest are remembered. */
  final class Libc implements Letters {
    private static final int REMEMBERED = 0x100;

    private final LibcLocale locale;
    private final int[] lower;
    private final int[] upper;

    Libc(LibcLocale locale) {
      this.locale = locale;
      this.lower = IntStream.range(0, REMEMBERED).map(locale::toLower).toArray();
      this.upper = IntStream.range(0, REMEMBERED).map(locale::toUpper).toArray();
    }

    @Override
    public int lower(int codePoint) {
      return codePoint < REMEMBERED ? lower[codePoint] : locale.toLower(codePoint);
    }

    @Override
    public int upper(int codePoint) {
      return codePoint < REMEMBERED ? upper[codePoint] : locale.toUpper(codePoint);
    }

    @Override
    public IntPredicate members(String className) {
      return locale.members(className);
    }
  }

  /** ICU maps whole strings, which may grow. */
  record Icu(ULocale locale) implements Letters {
    @Override
    public int lower(int codePoint) {
      return UCharacter.toLowerCase(codePoint);
    }

    @Override
    public String lower(String text) {
      return UCharacter.toLowerCase(locale, text);
    }

    @Override
    public int upper(int codePoint) {
      return UCharacter.toUpperCase(codePoint);
    }

    @Override
    public String upper(String text) {
      return UCharacter.toUpperCase(locale, text);
    }

    @Override
    public UnaryOperator<String> capitalizer() {
      throw new NotFastException(
          "initcap under an ICU collation, where each version of ICU has its own idea of a word",
          NotFastException.USE_C);
    }

    @Override
    public IntPredicate members(String className) {
      return switch (className) {
        case "alpha" -> UCharacter::isLetter;
        case "alnum" -> UCharacter::isLetterOrDigit;
        case "digit" -> UCharacter::isDigit;
        case "upper" -> UCharacter::isUpperCase;
        case "lower" -> UCharacter::isLowerCase;
        case "space" -> c -> UCharacter.isSpaceChar(c) || UCharacter.isWhitespace(c) || c == 0x85;
        default -> throw new IllegalArgumentException(className);
      };
    }
  }
}
