package io.freshet.sql;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.QueryRejectedException;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Type;
import io.freshet.sql.bind.BoundView;
import io.freshet.sql.file.ViewDefinition;
import io.freshet.sql.token.Place;
import io.freshet.sql.token.Token;
import io.freshet.sql.token.Tokens;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Has the source judge a view's query. The file's earlier views do not exist there, so each that
 * the query reads is put before it as a CTE with the same columns.
 */
final class SourceCheck {
  private static final Set<String> BEFORE_TABLE = Set.of("from", "join", "only", "table");
  private static final Set<String> OTHER_CLAUSES =
      Set.of("select", "values", "where", "group", "having", "window", "order", "limit", "offset");

  private final Catalog catalog;
  private final ViewDefinition view;
  private final List<BoundView> earlier;
  private final Map<String, BoundView> standIns = new LinkedHashMap<>();
  private final StringBuilder text = new StringBuilder();

  /** For where each piece of the text starts, the token that it stands for. */
  private final NavigableMap<Integer, Token> origins = new TreeMap<>();

  private SourceCheck(Catalog catalog, ViewDefinition view, List<BoundView> earlier) {
    this.catalog = catalog;
    this.view = view;
    this.earlier = earlier;
  }

  /**
   * The columns of a view's table.
   *
   * @throws FreshetException in the source's words, with the place in the file
   */
  static List<Column> columns(Catalog catalog, ViewDefinition view, List<BoundView> earlier) {
    SourceCheck check = new SourceCheck(catalog, view, earlier);
    return check.named(check.describe());
  }

  private List<Column> describe() {
    copyQuery();
    String prefix = "";
    if (!standIns.isEmpty()) {
      StringJoiner with = new StringJoiner(", ", "WITH ", " ");
      standIns.forEach((name, read) -> with.add(quote(name) + " AS (" + emptyRow(read) + ")"));
      prefix = with.toString();
      if (view.query().stream().filter(t -> !t.is("(")).limit(1).anyMatch(t -> t.is("with"))) {
        prefix += "SELECT * FROM (";
        text.append(") AS query");
      }
    }
    try {
      return catalog.describe(prefix + text);
    } catch (QueryRejectedException e) {
      Map.Entry<Integer, Token> origin = origins.floorEntry(e.offset() - prefix.length());
      Place place = origin == null ? view.query().get(0).place() : origin.getValue().place();
      throw place.error(ErrorCode.BAD_QUERY, e.getMessage(), e.fix());
    }
  }

  private void copyQuery() {
    Tokens tokens = new Tokens(view.query());
    Deque<Boolean> inFrom = new ArrayDeque<>(List.of(false));
    boolean tableNext = false;
    while (!tokens.atEnd()) {
      Token token = tokens.peek();
      if (origins.size() > 0) {
        text.append(token.place().text(), tokens.peek(-1).end(), token.start());
      }
      origins.put(text.length(), token);
      if (replaceView(tokens, tableNext)) {
        tableNext = false;
        continue;
      }
      boolean keyword = !tokens.peek(-1).is(".") && !tokens.peek(-1).is("as");
      boolean from = token.is("from") && startsClause(tokens);
      text.append(token.through(tokens.take()));
      if (token.is("(") || token.is("[")) {
        inFrom.push(tableNext);
      } else if (token.is(")") || token.is("]")) {
        inFrom.pop();
      } else if (keyword && (from || token.isAny(OTHER_CLAUSES))) {
        inFrom.pop();
        inFrom.push(from);
      }
      tableNext =
          (token.is(",") || token.is("("))
              ? inFrom.element()
              : keyword && token.isAny(BEFORE_TABLE) && (from || !token.is("from"));
    }
  }

  /** FROM also stands in IS DISTINCT FROM, and between the arguments of a few functions. */
  private static boolean startsClause(Tokens tokens) {
    if (tokens.peek(-1).is("distinct")) {
      return false;
    }
    int depth = 0;
    for (int back = -1; depth >= 0 && tokens.peek(back).kind() != Token.Kind.END; back--) {
      Token token = tokens.peek(back);
      if (depth == 0 && token.is("select")) {
        return true;
      }
      depth += token.is(")") ? 1 : token.is("(") ? -1 : 0;
    }
    return false;
  }

  /** Notes an earlier view's name. A CTE has no schema, so a qualified name is replaced. */
  private boolean replaceView(Tokens tokens, boolean tableNext) {
    boolean qualified = tokens.peek(1).is(".");
    Token name = tokens.peek(qualified ? 2 : 0);
    String schema = qualified ? tokens.peek().text() : null;
    boolean ofColumn = qualified && tokens.peek(3).is(".");
    if (!(tableNext || ofColumn) || !tokens.peek().isName() || !name.isLabel()) {
      return false;
    }
    for (int i = 0; i < earlier.size(); i++) {
      if (!earlier.get(i).definition().isNamed(schema, name.text())) {
        continue;
      } else if (!qualified) {
        standIns.put(name.text(), earlier.get(i));
        return false;
      }
      tokens.take();
      tokens.take();
      tokens.take();
      if (!ofColumn) {
        standIns.put("_freshet_" + i, earlier.get(i));
        text.append("_freshet_").append(i).append(' ');
      }
      if (ofColumn || !(tokens.at("as") || tokens.peek().isName() || tokens.peek(-4).is("table"))) {
        text.append(quote(name.text()));
      }
      return true;
    }
    return false;
  }

  private String emptyRow(BoundView view) {
    return view.columns().stream()
        .map(column -> nothing(column.type()) + " AS " + quote(column.name()))
        .collect(Collectors.joining(", ", "SELECT ", ""));
  }

  private String nothing(Type type) {
    Collation collation = Objects.requireNonNullElse(type.element(), type).collation();

    String nothing = "CAST(NULL AS " + type.sql() + ")";
    return collation != null && catalog.collation(null, collation.name()).isPresent()
        ? nothing + " COLLATE " + quote(collation.name())
        : nothing;
  }

  private static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  private List<Column> named(List<Column> described) {
    List<Token> given = view.columnNames();
    if (given.size() > described.size()) {
      throw error(
          given.get(described.size()).place(),
          "names " + given.size() + " columns, but its query has " + described.size(),
          "Remove the names that are left over.");
    } else if (described.isEmpty()) {
      throw error(view.place(), "has no columns", "Select at least one.");
    }
    List<Column> columns = new ArrayList<>();
    Set<String> taken = new HashSet<>();
    for (Column column : described) {
      Token token = columns.size() < given.size() ? given.get(columns.size()) : null;
      String name = token == null ? column.name() : token.text();
      Place place = token == null ? view.place() : token.place();
      if (!taken.add(name)) {
        throw error(
            place, "has two columns named " + quote(name), "Give one another name with AS.");
      } else if (name.startsWith("_freshet")) {
        throw error(
            place,
            "has a column "
                + quote(name)
                + ", but names that start with _freshet are Freshet's own",
            "Give it another name with AS.");
      }
      columns.add(new Column(name, column.type(), column.nullable()));
    }
    return List.copyOf(columns);
  }

  private FreshetException error(Place place, String fault, String fix) {
    return place.error(ErrorCode.BAD_VIEWS_FILE, "view " + view.name() + " " + fault, fix);
  }
}
