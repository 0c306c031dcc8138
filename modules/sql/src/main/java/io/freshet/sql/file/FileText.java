package io.freshet.sql.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.sql.token.Limits;
import io.freshet.sql.token.Place;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Reads a views file as text, and refuses what is too large or is no text. */
final class FileText {
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  private FileText() {}

  static String read(Path path) {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(path)) {
      bytes = in.readNBytes(Limits.FILE_BYTES + 1);
    } catch (NoSuchFileException e) {
      throw unreadable(path, "there is no such file", e);
    } catch (AccessDeniedException e) {
      throw unreadable(path, "permission denied", e);
    } catch (IOException e) {
      throw unreadable(path, Files.isDirectory(path) ? "it is a directory" : e.getMessage(), e);
    }
    requireSize(path.toString(), bytes.length);
    return checked(path.toString(), decode(path.toString(), bytes));
  }

  /** The text without its byte order mark. */
  static String checked(String fileName, String raw) {
    requireSize(fileName, raw.length());
    String text = raw.startsWith(BYTE_ORDER_MARK) ? raw.substring(1) : raw;
    int zero = text.indexOf('\0');
    if (zero >= 0) {
      throw notText(new Place(fileName, text, zero), "a NUL character");
    }
    return text;
  }

  private static void requireSize(String fileName, int size) {
    if (size > Limits.FILE_BYTES) {
      throw new FreshetException(
          ErrorCode.LIMIT_EXCEEDED,
          fileName + " is larger than " + (Limits.FILE_BYTES >> 20) + " MiB",
          "Give a file that holds only the views' definitions, without data.");
    }
  }

  private static String decode(String fileName, byte[] bytes) {
    Charset charset = charset(bytes);
    CharBuffer chars = CharBuffer.allocate(bytes.length);
    boolean malformed = charset.newDecoder().decode(ByteBuffer.wrap(bytes), chars, true).isError();
    String text = chars.flip().toString();
    if (malformed) {
      throw notText(new Place(fileName, text, text.length()), "bytes that are not " + charset);
    }
    return text;
  }

  /** UTF-16 shows in its mark or, as SQL starts with ASCII, in a zero byte. */
  private static Charset charset(byte[] bytes) {
    if (bytes.length < 2) {
      return UTF_8;
    } else if (bytes[0] == 0 || (bytes[0] == (byte) 0xFE && bytes[1] == (byte) 0xFF)) {
      return StandardCharsets.UTF_16BE;
    } else if (bytes[1] == 0 || (bytes[0] == (byte) 0xFF && bytes[1] == (byte) 0xFE)) {
      return StandardCharsets.UTF_16LE;
    }
    return UTF_8;
  }

  private static FreshetException notText(Place place, String what) {
    return place.error(
        ErrorCode.BAD_VIEWS_FILE, "the text holds " + what, "Save it as plain text in UTF-8.");
  }

  private static FreshetException unreadable(Path path, @Nullable String why, IOException cause) {
    return new FreshetException(
        ErrorCode.BAD_VIEWS_FILE,
        "cannot read the views file " + path + ": " + why,
        "Give the path of a readable file of CREATE MATERIALIZED VIEW statements.",
        cause);
  }
}
