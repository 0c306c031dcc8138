package io.freshet.sql.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.target.ViewName;
import io.freshet.core.value.Dialect;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The views of a file, in its order. Their queries are not yet checked: that takes the source.
 *
 * @param notices what the user should be told about the file, a line each
 */
public record ViewsFile(List<ViewDefinition> views, List<String> notices) {
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  /** Reads a file in UTF-8 or UTF-16. */
  public static ViewsFile read(Path path) {
    return parse(path.toString(), readText(path));
  }

  /** The text of a file in UTF-8 or UTF-16, for {@link #parse}. */
  public static String readText(Path path) {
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

  /** As {@link #parse(String, String, Dialect)}, in PostgreSQL's dialect. */
  public static ViewsFile parse(String fileName, String text) {
    return parse(fileName, text, Dialect.POSTGRESQL);
  }

  /** Reads the text of a file; errors name the file as given here. */
  public static ViewsFile parse(String fileName, String text, Dialect dialect) {
    return new StatementReader(fileName, checked(fileName, text), dialect).file();
  }

  /** As {@link #ofQuery(String, Dialect)}, in PostgreSQL's dialect. */
  public static ViewsFile ofQuery(String sql) {
    return ofQuery(sql, Dialect.POSTGRESQL);
  }

  /** A file of one view, named {@code query}. */
  public static ViewsFile ofQuery(String sql, Dialect dialect) {
    return new StatementReader("query", checked("query", sql), dialect).loneQuery();
  }

  /**
   * The file without some views, and perhaps with none left. The others keep the method and the
   * timing that those stated for their group. A name that the file lacks changes nothing.
   *
   * @throws FreshetException if a view that stays names one of them
   */
  public ViewsFile without(Set<ViewName> names) {
    List<ViewDefinition> kept = new ArrayList<>();
    List<ViewDefinition> dropped = new ArrayList<>();
    for (ViewDefinition view : views) {
      if (names.stream().anyMatch(name -> view.isNamed(name.schema(), name.name()))) {
        dropped.add(view);
      } else {
        dropped.forEach(gone -> requireUnused(gone, view));
        kept.add(view);
      }
    }
    return new ViewsFile(List.copyOf(kept), notices);
  }

  private static void requireUnused(ViewDefinition gone, ViewDefinition reader) {
    if (Stream.concat(reader.outline().tables().stream(), reader.refresh().watched().stream())
        .anyMatch(table -> table.means(gone))) {
      throw new FreshetException(
          ErrorCode.VIEW_IN_USE,
          "view " + gone.name() + " cannot be dropped, since " + reader.name() + " reads it",
          "Drop " + reader.name() + " with it, or first change that view.");
    }
  }

  private static String checked(String fileName, String raw) {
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
