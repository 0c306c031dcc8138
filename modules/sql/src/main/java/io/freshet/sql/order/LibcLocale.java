package io.freshet.sql.order;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.FunctionMapper;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** A locale of the host's C library, which must be a 64-bit glibc. */
public final class LibcLocale {
  private static final int LC_CTYPE_MASK = 1;
  private static final int LC_COLLATE_MASK = 1 << 3;
  private static final Cleaner CLEANER = Cleaner.create();

  private final Pointer handle;

  private LibcLocale(Pointer handle) {
    this.handle = handle;
    CLEANER.register(this, () -> Glibc.freeLocale(handle));
  }

  /** The locale of this name, if the host has it, in UTF-8. */
  public static Optional<LibcLocale> open(String name) {
    if (!Platform.isLinux() || !Platform.is64Bit() || !name.matches("[\\w.@-]+")) {
      return Optional.empty();
    }
    try {
      // The source's databases are in UTF-8, whatever a name without an encoding means here.
      String inUtf8 = name.replaceFirst("^([^.@]+)(\\.[^@]*)?", "$1.UTF-8");
      return Optional.ofNullable(
              Glibc.newLocale(LC_CTYPE_MASK | LC_COLLATE_MASK, terminated(inUtf8), null))
          .map(LibcLocale::new);
    } catch (LinkageError e) {
      return Optional.empty();
    }
  }

  /** The locale of a plan that has been accepted, perhaps on another host. */
  public static LibcLocale require(String name) {
    return open(name)
        .orElseThrow(
            () ->
                new FreshetException(
                    ErrorCode.BAD_QUERY,
                    "a view needs the locale " + name + ", which this host lacks",
                    "Install the locale on every host that runs Freshet."));
  }

  static String version() {
    return Glibc.version();
  }

  int compare(String a, String b) {
    try {
      return Glibc.compare(terminated(a), terminated(b), handle);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  byte[] transform(String text) {
    try {
      byte[] source = terminated(text);
      byte[] key = new byte[8 * source.length];
      long length = Glibc.transform(key, source, key.length, handle);
      if (length >= key.length) {
        key = new byte[Math.toIntExact(length + 1)];
        Glibc.transform(key, source, key.length, handle);
      }
      return Arrays.copyOf(key, (int) length);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  public int toLower(int codePoint) {
    try {
      return Glibc.toLower(codePoint, handle);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  public int toUpper(int codePoint) {
    try {
      return Glibc.toUpper(codePoint, handle);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** The code points in a class such as {@code alpha}. */
  public IntPredicate members(String className) {
    long description = Glibc.characterClass(terminated(className), handle);
    return codePoint -> {
      try {
        return Glibc.isInClass(codePoint, description, handle) != 0;
      } finally {
        Reference.reachabilityFence(this);
      }
    };
  }

  private static byte[] terminated(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return Arrays.copyOf(bytes, bytes.length + 1);
  }

  /** Linked when first used, and not at all under another C library. */
  private static final class Glibc {
    private static final Map<String, String> SYMBOLS =
        Map.of(
            "version",
            "gnu_get_libc_version",
            "newLocale",
            "newlocale",
            "freeLocale",
            "freelocale",
            "compare",
            "strcoll_l",
            "transform",
            "strxfrm_l",
            "toLower",
            "towlower_l",
            "toUpper",
            "towupper_l",
            "characterClass",
            "wctype_l",
            "isInClass",
            "iswctype_l");

    static {
      FunctionMapper symbols = (library, method) -> SYMBOLS.get(method.getName());
      Native.register(
          Glibc.class,
          NativeLibrary.getInstance(
              Platform.C_LIBRARY_NAME, Map.of(Library.OPTION_FUNCTION_MAPPER, symbols)));
    }

    static native String version();

    static native @Nullable Pointer newLocale(int mask, byte[] name, @Nullable Pointer base);

    static native void freeLocale(Pointer locale);

    static native int compare(byte[] a, byte[] b, Pointer locale);

    static native long transform(byte[] key, byte[] text, long room, Pointer locale);

    static native int toLower(int codePoint, Pointer locale);

    static native int toUpper(int codePoint, Pointer locale);

    static native long characterClass(byte[] name, Pointer locale);

    static native int isInClass(int codePoint, long characterClass, Pointer locale);
  }
}
