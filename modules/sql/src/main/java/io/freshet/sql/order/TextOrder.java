package io.freshet.sql.order;

import com.ibm.icu.text.Collator;
import com.ibm.icu.util.ULocale;
import com.ibm.icu.util.VersionInfo;
import io.freshet.core.error.FreshetException;
import io.freshet.core.value.Collation;
import org.jspecify.annotations.Nullable;

/** The order of a collation. Strings that its library calls equal are ordered by code point. */
sealed interface TextOrder {
  int compare(String a, String b);

  void write(String text, KeyBuffer out);

  String version();

  static boolean exists(Collation collation) {
    try {
      of(collation);
      return true;
    } catch (IllegalArgumentException | UnsupportedOperationException | FreshetException e) {
      return false;
    }
  }

  static TextOrder of(@Nullable Collation collation) {
    if (collation == null) {
      return new CodePoints();
    }
    return switch (collation.provider()) {
      case BINARY -> new CodePoints();
      case LIBC -> new Libc(LibcLocale.require(collation.locale()));
      case ICU -> new Icu(Collator.getInstance(new ULocale(collation.locale())).freeze());
      case WEIGHTS -> throw new IllegalArgumentException("weights define equality too");
    };
  }

  private static int byCodePoint(String a, String b) {
    int shared = Math.min(a.length(), b.length());
    for (int i = 0; i < shared; i++) {
      if (a.charAt(i) != b.charAt(i)) {
        return a.codePointAt(i) - b.codePointAt(i);
      }
    }
    return a.length() - b.length();
  }

  /** The order of C, which is that of UTF-8's bytes. */
  record CodePoints() implements TextOrder {
    @Override
    public int compare(String a, String b) {
      return byCodePoint(a, b);
    }

    @Override
    public void write(String text, KeyBuffer out) {
      out.addText(text);
    }

    @Override
    public String version() {
      return "code points";
    }
  }

  /** An order of the host's C library. */
  record Libc(LibcLocale locale, LibcKeys keys) implements TextOrder {
    Libc(LibcLocale locale) {
      this(locale, new LibcKeys(locale));
    }

    @Override
    public int compare(String a, String b) {
      int order = a.equals(b) ? 0 : locale.compare(a, b);
      return order != 0 ? order : byCodePoint(a, b);
    }

    @Override
    public void write(String text, KeyBuffer out) {
      out.addBytes(keys.key(text));
      out.addText(text);
    }

    @Override
    public String version() {
      return "glibc " + LibcLocale.version();
    }
  }

  /** An order of ICU4J. */
  record Icu(Collator collator) implements TextOrder {
    @Override
    public int compare(String a, String b) {
      // Collator.compare takes a shortcut for Latin text that misplaces "eß" and "èß".
      int order = collator.getCollationKey(a).compareTo(collator.getCollationKey(b));
      return order != 0 ? order : byCodePoint(a, b);
    }

    @Override
    public void write(String text, KeyBuffer out) {
      out.addBytes(collator.getCollationKey(text).toByteArray());
      out.addText(text);
    }

    @Override
    public String version() {
      return "ICU " + VersionInfo.ICU_VERSION + " " + collator.getVersion();
    }
  }
}
