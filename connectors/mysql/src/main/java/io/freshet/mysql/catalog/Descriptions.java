package io.freshet.mysql.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.QueryRejectedException;
import io.freshet.core.catalog.TableName;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Type;
import io.freshet.jdbc.SharedConnection;
import io.freshet.mysql.text.Words;
import java.lang.reflect.Field;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.BasePreparedStatement;
import org.mariadb.jdbc.client.ColumnDecoder;
import org.mariadb.jdbc.client.DataType;
import org.mariadb.jdbc.message.server.ColumnDefinitionPacket;

/** Has the server prepare a query, which tells its columns and runs nothing. */
final class Descriptions {
  private static final int ENUM_FLAG = 256;
  private static final int SET_FLAG = 2048;

  /** Stands for "any number of" decimals. */
  private static final int FLOATING = 31;

  private static final Pattern NEAR =
      Pattern.compile("(?s).* near '(.*?)(?:\\.\\.\\.)?' at line \\d+");

  private final Collations collations;

  /** The columns of the tables that the query reads, for what the protocol leaves out. */
  private final Map<TableName, List<Column>> origins;

  Descriptions(Collations collations, Map<TableName, List<Column>> origins) {
    this.collations = collations;
    this.origins = origins;
  }

  List<Column> describe(Connection connection, String query) throws SQLException {
    if (!Words.of(query).at("SELECT", "WITH", "TABLE", "VALUES", "(")) {
      throw new QueryRejectedException("this is not a query", "Write a SELECT.", 0, null);
    }
    // Otherwise all text is described in the character set that it is sent in.
    SharedConnection.execute(connection, "SET character_set_results = NULL");
    List<Column> columns = new ArrayList<>();
    try (PreparedStatement statement = connection.prepareStatement(query)) {
      statement.getMetaData();
      if (statement.getParameterMetaData().getParameterCount() > 0) {
        throw new QueryRejectedException(
            "the query has a parameter", "Write a value in place of the ?.", -1, null);
      }
      for (ColumnDecoder field : statement.unwrap(BasePreparedStatement.class).getMeta()) {
        columns.add(new Column(field.getColumnAlias(), type(field), true));
      }
    }
    SharedConnection.execute(connection, "SET character_set_results = utf8mb4");
    if (columns.isEmpty()) {
      throw new QueryRejectedException(
          "this statement returns no rows", "Write a SELECT without INTO.", -1, null);
    }
    return columns;
  }

  /** The index in a query of the place that the server's complaint quotes, or -1. */
  static int offset(String complaint, String query) {
    Matcher near = NEAR.matcher(complaint);
    if (!near.matches()) {
      return -1;
    }
    // It quotes all the rest of the query, unless that is long.
    String text = query.stripTrailing();
    return text.endsWith(near.group(1))
        ? text.length() - near.group(1).length()
        : text.indexOf(near.group(1));
  }

  private Type type(ColumnDecoder field) {
    int number = (Integer) hidden(field, "charset");
    Collations.Entry entry = collations.numbered(number);
    Collation collation = number == Collations.BINARY ? null : collations.collation(entry.name());
    int length =
        (int)
            Math.min(
                Integer.toUnsignedLong((int) field.getColumnLength()) / entry.width(),
                Integer.MAX_VALUE);
    int decimals = field.getDecimals();
    if ((field.getFlags() & (ENUM_FLAG | SET_FLAG)) != 0) {
      String name = (field.getFlags() & ENUM_FLAG) != 0 ? "enum" : "set";
      return origin(
              field,
              type ->
                  type.name().equals(name) && (type.labels().isEmpty() || width(type) == length))
          .orElseGet(() -> text("varchar", "varbinary", length, collation));
    }
    if (hidden(field, "extTypeName") instanceof byte[] name
        && field.getType() != DataType.GEOMETRY) {
      return plain(new String(name, UTF_8));
    }
    return switch (field.getType()) {
      case TINYINT -> integer("tinyint", field);
      case SMALLINT -> integer("smallint", field);
      case MEDIUMINT -> integer("mediumint", field);
      case INTEGER -> integer("int", field);
      case BIGINT -> integer("bigint", field);
      case DECIMAL, OLDDECIMAL -> {
        int digits = length - (decimals > 0 ? 1 : 0) - (field.isSigned() ? 1 : 0);
        yield plain("decimal", Math.min(65, Math.max(digits, Math.max(1, decimals))), decimals);
      }
      case FLOAT -> floating("float", field, length);
      case DOUBLE -> floating("double", field, length);
      case BIT -> plain("bit", Math.min(length, 64));
      case YEAR -> plain("year");
      case DATE, NEWDATE -> plain("date");
      case TIME -> plain("time", Math.min(decimals, 6));
      case DATETIME -> plain("datetime", Math.min(decimals, 6));
      case TIMESTAMP -> plain("timestamp", Math.min(decimals, 6));
      case JSON -> plain("json");
      case GEOMETRY -> named(field).filter(Types::isShape).orElse(plain("geometry"));
      case NULL -> plain("binary", 0);
      case STRING -> text("char", "binary", length, collation);
      case VARCHAR, VARSTRING, ENUM, SET -> {
        // MariaDB counts the header of a compressed column.
        Type shorter = text("varchar", "varbinary", length - 1, collation);
        yield named(field)
            .filter(shorter::equals)
            .orElse(text("varchar", "varbinary", length, collation));
      }
      case TINYBLOB, BLOB, MEDIUMBLOB, LONGBLOB -> {
        // The length of a column is its capacity in bytes, which some servers multiply by the
        // width.
        long bytes = Integer.toUnsignedLong((int) field.getColumnLength());
        Type computed = large(Long.bitCount(bytes + 1) == 1 ? bytes : length, collation);
        yield named(field)
            .filter(
                type ->
                    type.kind() == computed.kind()
                        && type.name().matches(".*(text|blob)")
                        && Objects.equals(type.collation(), collation)
                        && bytes % capacity(type) == 0)
            .orElse(computed);
      }
    };
  }

  /** The type of the column that a field comes from, if its name or its shape leaves no doubt. */
  private Optional<Type> origin(ColumnDecoder field, Predicate<Type> fits) {
    List<Type> candidates =
        origins.values().stream()
            .flatMap(List::stream)
            .map(Column::type)
            .filter(fits)
            .distinct()
            .toList();
    return named(field)
        .filter(fits)
        .or(() -> candidates.stream().findAny().filter(only -> candidates.size() == 1));
  }

  private Optional<Type> named(ColumnDecoder field) {
    return origins
        .getOrDefault(new TableName(field.getSchema(), field.getTable()), List.of())
        .stream()
        .filter(column -> column.name().equals(field.getColumnName()))
        .map(Column::type)
        .findAny();
  }

  private static int width(Type type) {
    IntStream lengths =
        type.labels().stream().mapToInt(label -> label.codePointCount(0, label.length()));
    return type.kind() == Type.Kind.ENUM
        ? lengths.max().orElse(0)
        : lengths.sum() + type.labels().size() - 1;
  }

  private static long capacity(Type type) {
    String name = type.name();
    return (1L
            << (name.startsWith("tiny")
                ? 8
                : name.startsWith("medium") ? 24 : name.startsWith("long") ? 32 : 16))
        - 1;
  }

  private static Type large(long length, @Nullable Collation collation) {
    String size =
        length < 1 << 8 ? "tiny" : length < 1 << 16 ? "" : length < 1 << 24 ? "medium" : "long";
    return Types.of(size + (collation == null ? "blob" : "text"), false, List.of(), collation);
  }

  /** An expression may be longer than any column of its type. */
  private static Type text(
      String name, String binaryName, int length, @Nullable Collation collation) {
    return length > 65_535
        ? large(length, collation)
        : Types.of(collation == null ? binaryName : name, false, List.of(length), collation);
  }

  /** Only a column holds values that are rounded to its decimals. */
  private Type floating(String name, ColumnDecoder field, int length) {
    return field.getDecimals() < FLOATING && named(field).isPresent()
        ? plain(name, length, (int) field.getDecimals())
        : plain(name);
  }

  private static Type integer(String name, ColumnDecoder field) {
    return Types.of(name, !field.isSigned(), List.of(), null);
  }

  private static Type plain(String name, Integer... modifiers) {
    return Types.of(name, false, List.of(modifiers), null);
  }

  /** The driver reads all of a column's definition, but has no getter for some of it. */
  private static Object hidden(ColumnDecoder column, String name) {
    try {
      Field field = ColumnDefinitionPacket.class.getDeclaredField(name);
      field.setAccessible(true);
      return Objects.requireNonNullElse(field.get(column), "");
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("the driver has no field " + name, e);
    }
  }
}
