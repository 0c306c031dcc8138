package io.freshet.sql.importing;

import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.Catalog.MaterializedView;
import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.target.ViewName;
import io.freshet.core.value.Dialect;
import io.freshet.sql.file.Outline;
import io.freshet.sql.file.TableReference;
import io.freshet.sql.token.Lexer;
import io.freshet.sql.token.Token;
import io.freshet.sql.token.Tokens;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives the imported views their names in the file, and makes their SQL use those names. */
final class Relocation {
  private static final String DEFAULT_SCHEMA = "public";

  private final Function<String, Optional<TableName>> searchPath;
  private final Map<TableName, TableName> homes = new HashMap<>();
  private final Map<TableName, TableName> residents = new HashMap<>();
  private final Set<TableName> indexNames = new HashSet<>();

  /**
   * Plans the move.
   *
   * @param schema where they all go; null if each stays in its own
   * @param searchPath finds the relation that a name without a schema means on the source
   */
  Relocation(
      List<MaterializedView> views,
      @Nullable String schema,
      Function<String, Optional<TableName>> searchPath) {
    this.searchPath = searchPath;
    for (MaterializedView view : views) {
      TableName home = schema == null ? view.name() : new TableName(schema, view.name().name());
      homes.put(view.name(), home);
      TableName other = residents.put(home, view.name());
      if (other != null) {
        throw new FreshetException(
            ErrorCode.BAD_USAGE,
            "%s and %s would both be %s".formatted(other, view.name(), home),
            "Import without --schema, and rename one of the two in the file.");
      }
    }
  }

  ViewName name(MaterializedView view) {
    TableName home = home(view);
    return new ViewName(home.schema().equals(DEFAULT_SCHEMA) ? null : home.schema(), home.name());
  }

  String identifier(MaterializedView view) {
    return name(view).schema() == null ? quote(view.name().name()) : quote(home(view));
  }

  String query(MaterializedView view) {
    String query = view.query();
    StringBuilder text = new StringBuilder();
    int copied = 0;
    for (TableReference reference : Outline.of(tokens(view, query)).tables()) {
      text.append(query, copied, reference.first().start()).append(spell(reference, view));
      copied = reference.name().end();
    }
    return text.append(query, copied, query.length()).toString().strip();
  }

  /** The index on the view's new name. If its own name is taken there, the target chooses one. */
  String index(MaterializedView view, String statement) {
    Tokens tokens = new Tokens(tokens(view, statement));
    boolean unique = tokens.accept("create", "unique", "index");
    tokens.accept("create", "index");
    TableName name = new TableName(home(view).schema(), tokens.take().text());
    boolean free = !residents.containsKey(name) && indexNames.add(name);
    while (!tokens.atEnd() && !tokens.at("using")) {
      tokens.take();
    }
    return "CREATE %sINDEX %sON %s %s"
        .formatted(
            unique ? "UNIQUE " : "",
            free ? quote(name.name()) + " " : "",
            identifier(view),
            statement.substring(tokens.peek().start()));
  }

  private String spell(TableReference reference, MaterializedView reader) {
    String written = reference.first().through(reference.name());
    String schema = reference.schema();
    String name = reference.name().text();
    TableName meant =
        schema == null ? searchPath.apply(name).orElse(null) : new TableName(schema, name);
    if (meant == null) {
      return written;
    }
    // In a views file, a name means an earlier view before anything else.
    TableName read = new TableName(Objects.requireNonNullElse(schema, DEFAULT_SCHEMA), name);
    TableName home = homes.get(meant);
    if (home != null) {
      return home.equals(read) ? written : quote(home);
    }
    if (residents.containsKey(meant)) {
      throw new FreshetException(
          ErrorCode.BAD_USAGE,
          "%s would take the name of %s, which %s reads"
              .formatted(residents.get(meant), meant, reader.name()),
          "Give --schema a schema that is not in use.");
    }
    return residents.containsKey(read) ? quote(meant) : written;
  }

  private TableName home(MaterializedView view) {
    return requireNonNull(homes.get(view.name()));
  }

  private static List<Token> tokens(MaterializedView view, String sql) {
    return Lexer.of(Dialect.POSTGRESQL, view.name().toString(), sql).statement();
  }

  private static String quote(TableName name) {
    return quote(name.schema()) + "." + quote(name.name());
  }

  private static String quote(String name) {
    boolean plain =
        name.matches("[a-z_][a-z0-9_]*")
            && Lexer.of(Dialect.POSTGRESQL, name, name).statement().get(0).isName();
    return plain ? name : Dialect.POSTGRESQL.quote(name);
  }
}
