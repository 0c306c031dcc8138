package io.freshet.mysql.catalog;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Relation;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.value.Type;
import io.freshet.jdbc.SharedConnection;
import io.freshet.mysql.Connections;
import io.freshet.mysql.text.Words;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Describes tables and views. Its owner's connection guards it. */
final class Relations {
  /** No such database or table, or a name that none can have. */
  private static final Set<Integer> ABSENT = Set.of(1049, 1059, 1102, 1103, 1146, 1300, 3854);

  /** No privilege, or a view that cannot be opened. */
  private static final Set<Integer> HIDDEN = Set.of(1044, 1142, 1143, 1356, 1449);

  /** Character sets in which different strings stay different in Unicode, as a key's must. */
  private static final Pattern FAITHFUL = Pattern.compile("(utf|ucs2|latin1|ascii).*");

  /** MariaDB allows a virtual column any function, and its value may then change by itself. */
  private static final Pattern UNSTEADY =
      Pattern.compile(
          "(?i)@|\\b(?!(?:abs|and|case|cast|ceiling|char|char_length|coalesce|concat|concat_ws|dayofmonth|decimal|else|floor"
              + "|greatest|hex|if|ifnull|in|json_\\w+|lcase|least|left|length|lower|ltrim|md5|month|nullif|octet_length|or|replace"
              + "|reverse|right|round|rtrim|sha2?|substr|then|trim|ucase|upper|when|year)\\()\\w+\\(");

  private static final String COLUMNS =
      """
      SELECT column_name, column_type, collation_name, is_nullable, extra, generation_expression
      FROM information_schema.columns WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position
      """;

  /** A relation as its own definition has it, whatever its foreign keys mean for it. */
  record Found(
      Relation relation,
      List<Column> columns,
      Set<String> generated,
      List<ForeignKey> keys,
      String definition) {}

  private record Entry(
      Column column, boolean generated, boolean virtual, boolean logged, boolean antique) {
    boolean isInstant() {
      return column.type().kind() == Type.Kind.TIMESTAMPTZ;
    }

    Entry unlogged() {
      return new Entry(column, generated, virtual, false, antique);
    }
  }

  private final Collations collations;
  private final boolean mariaDb;

  /**
   * Every captured table is looked up each second, and its definition alone tells of any change.
   */
  private final Map<TableName, Found> known = new HashMap<>();

  Relations(Collations collations, boolean mariaDb) {
    this.collations = collations;
    this.mariaDb = mariaDb;
  }

  Optional<Found> find(Connection connection, TableName name) throws SQLException {
    while (true) {
      String definition = definition(connection, name);
      Found last = known.get(name);
      if (definition == null) {
        known.remove(name);
        return Optional.empty();
      } else if (last != null
          && last.relation() instanceof Table
          && last.definition().equals(definition)) {
        return Optional.of(last);
      }
      Optional<Found> found = read(connection, name, definition);
      // The catalog is not read at one moment, so a migration may have come between its parts.
      if (definition.equals(definition(connection, name))) {
        found.ifPresent(fresh -> known.put(name, fresh));
        return found;
      }
    }
  }

  /** Null if there is no such relation, and empty if the server does not say. */
  private static @Nullable String definition(Connection connection, TableName name)
      throws SQLException {
    try {
      return SharedConnection.query(
              connection,
              "SHOW CREATE TABLE " + Connections.quoteIdentifier(name),
              row -> row.getString(2))
          .get(0)
          .replaceFirst(" AUTO_INCREMENT=\\d+", "");
    } catch (SQLException e) {
      if (ABSENT.contains(e.getErrorCode())) {
        return null;
      } else if (HIDDEN.contains(e.getErrorCode())) {
        return "";
      }
      throw e;
    }
  }

  private Optional<Found> read(Connection connection, TableName asked, String definition)
      throws SQLException {
    record Head(TableName name, String kind, String engine) {}
    List<Head> heads =
        SharedConnection.query(
            connection,
            "SELECT table_schema, table_name, table_type, engine FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
            row ->
                new Head(
                    new TableName(row.getString(1), row.getString(2)),
                    row.getString(3),
                    String.valueOf(row.getString(4))),
            asked.schema(),
            asked.name());
    if (heads.isEmpty()) {
      return Optional.empty();
    }
    Head head = heads.get(0);
    TableName name = head.name();
    List<Entry> entries =
        withoutZoned(
            SharedConnection.query(connection, COLUMNS, this::entry, name.schema(), name.name()),
            definition);
    List<Column> columns = entries.stream().map(Entry::column).toList();
    Relation relation;
    if (head.kind().equals("VIEW")) {
      relation = view(connection, name, columns);
    } else if (!head.kind().equals("BASE TABLE")) {
      relation = new Relation.Uncapturable(name, "is of the kind " + head.kind());
    } else if (!head.engine().equals("InnoDB")) {
      relation =
          new Relation.Uncapturable(
              name,
              "uses the engine "
                  + head.engine()
                  + ", and only InnoDB has snapshots that match the binary log");
    } else if (entries.stream().anyMatch(Entry::antique)) {
      relation =
          new Relation.Uncapturable(
              name, "has times in the format of MariaDB 5.3, which ALTER TABLE ... FORCE converts");
    } else if (definition.isEmpty()) {
      relation =
          new Relation.Uncapturable(
              name, "hides its foreign keys from a user without SELECT on the whole table");
    } else {
      relation = table(connection, name, entries);
    }
    return Optional.of(
        new Found(
            relation,
            columns,
            entries.stream()
                .filter(Entry::generated)
                .map(entry -> entry.column().name())
                .collect(Collectors.toSet()),
            ForeignKey.cascading(definition, name.schema()),
            definition));
  }

  private Entry entry(ResultSet row) throws SQLException {
    String spelled = row.getString(2);
    String collation = row.getString(3);
    String extra = Objects.toString(row.getString(5), "");
    String expression = Objects.toString(row.getString(6), "");
    Type type =
        Types.parse(
            spelled,
            collation == null || collation.equals("binary")
                ? null
                : collations.collation(collation));
    boolean logged =
        !(mariaDb && extra.contains("VIRTUAL") && UNSTEADY.matcher(expression).find())
            && (type.kind() != Type.Kind.OPAQUE || type.name().matches("enum|set|inet4|inet6"));
    return new Entry(
        new Column(row.getString(1), type, row.getString(4).equals("YES")),
        !expression.isEmpty(),
        extra.contains("VIRTUAL"),
        logged,
        spelled.contains("/* mariadb-5.3 */"));
  }

  /**
   * The log has a virtual column as the writer's session computed it. What a reader sees may differ
   * if it converts to or from a TIMESTAMP, or builds on a virtual column that may differ.
   */
  private static List<Entry> withoutZoned(List<Entry> entries, String definition) {
    List<Entry> judged = new ArrayList<>(entries);
    Words words = Words.of(definition);
    words.seek("(");
    for (Words item : words.list()) {
      String name = item.take();
      if (item.seek("ALWAYS", "AS")) {
        boolean readsZoned =
            judged.stream()
                .filter(read -> item.hasName(read.column().name()))
                .anyMatch(read -> read.isInstant() || (read.virtual() && !read.logged()));
        judged.replaceAll(
            entry ->
                entry.virtual()
                        && entry.column().name().equals(name)
                        && (readsZoned || entry.isInstant())
                    ? entry.unlogged()
                    : entry);
      }
    }
    return judged;
  }

  private static Relation view(Connection connection, TableName name, List<Column> columns)
      throws SQLException {
    String query =
        String.join(
            "",
            SharedConnection.query(
                connection,
                "SELECT view_definition FROM information_schema.views WHERE table_schema = ? AND table_name = ?",
                row -> Objects.toString(row.getString(1), ""),
                name.schema(),
                name.name()));
    return query.isEmpty()
        ? new Relation.Uncapturable(
            name, "is a view whose query is hidden from a user without SHOW VIEW")
        : new Relation.PlainView(name, columns, query);
  }

  private static Table table(Connection connection, TableName name, List<Entry> entries)
      throws SQLException {
    List<Column> columns = entries.stream().filter(Entry::logged).map(Entry::column).toList();
    List<String> names = columns.stream().map(Column::name).toList();
    List<Integer> key =
        SharedConnection.query(
            connection,
            "SELECT column_name FROM information_schema.statistics WHERE table_schema = ? AND table_name = ? AND index_name = 'PRIMARY' ORDER BY seq_in_index",
            row -> names.indexOf(row.getString(1)),
            name.schema(),
            name.name());
    boolean usable =
        key.stream().allMatch(place -> place >= 0 && isFaithful(columns.get(place).type()));
    return new Table(
        name,
        columns,
        usable ? key : List.of(),
        IntStream.range(0, entries.size())
            .filter(place -> !entries.get(place).logged())
            .mapToObj(place -> new Table.Computed(entries.get(place).column(), place, null, false))
            .toList(),
        "");
  }

  private static boolean isFaithful(Type type) {
    return type.collation() == null || FAITHFUL.matcher(type.collation().name()).matches();
  }
}
