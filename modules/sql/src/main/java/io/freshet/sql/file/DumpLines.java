package io.freshet.sql.file;

import io.freshet.sql.token.Place;
import io.freshet.sql.token.Token;
import io.freshet.sql.token.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The statements that pg_dump prints around its views, which are skipped. One that looks like them
 * but would give the file another meaning in psql is refused.
 */
final class DumpLines {
  private static final Set<String> FIRST_WORDS =
      Set.of("set", "reset", "grant", "revoke", "comment", "begin", "commit");
  private static final Set<String> ALTERATIONS =
      Set.of(
          "owner", "cluster", "statistics", "storage", "compression", "n_distinct", "privileges");
  private static final Set<String> USUAL_SCHEMAS =
      Set.of("", "public", "pg_catalog", "$user", "default");
  private static final Pattern STEERS_PSQL =
      Pattern.compile("\\\\(ir?|include(_relative)?|if)(\\s|$)");

  private final List<Place> skipped = new ArrayList<>();
  private final List<TableReference> dropped = new ArrayList<>();

  /** Returns whether the statement is one of these. */
  boolean skip(List<Token> statement) {
    Tokens tokens = new Tokens(statement);
    Token first = tokens.peek();
    if (first.kind() == Token.Kind.COMMAND) {
      requirePassive(first);
    } else if (tokens.accept("set")) {
      requireSameMeaning(tokens);
    } else if (tokens.accept("select", "pg_catalog", ".", "set_config", "(")) {
      if (tokens.peek().text().equals("search_path")) {
        requireUsualPath(tokens.peek(), Stream.of(tokens.peek(2).text().split(",", -1)));
      }
    } else if (tokens.accept("drop", "materialized", "view")) {
      tokens.accept("if", "exists");
      do {
        dropped.add(Syntax.qualifiedName(tokens));
      } while (tokens.accept(","));
    } else if (!isIdle(tokens, statement)) {
      return false;
    }
    skipped.add(first.place());
    return true;
  }

  /** As after {@code pg_dump --clean}. Any other DROP is meant, and skipping it would mislead. */
  void requireCreatedAgain(List<ViewDefinition> views) {
    for (TableReference name : dropped) {
      if (views.stream()
          .noneMatch(view -> name.means(view) && view.place().offset() > name.first().start())) {
        throw Syntax.error(
            name.first().place(),
            "a views file cannot drop the view " + name,
            "Take it out of the file, and run `freshet drop " + name + "`.");
      }
    }
  }

  List<String> notices() {
    if (skipped.isEmpty()) {
      return List.of();
    }
    String count = skipped.size() == 1 ? "1 statement" : skipped.size() + " statements";
    return List.of(
        skipped.get(0)
            + ": skipped "
            + count
            + " of pg_dump's (SET, OWNER, GRANT, COMMENT and the like)");
  }

  private static boolean isIdle(Tokens tokens, List<Token> statement) {
    return tokens.peek().isAny(FIRST_WORDS)
        || tokens.at("refresh", "materialized", "view")
        || tokens.at("create", "schema")
        || tokens.at("drop", "schema")
        || tokens.at("drop", "index")
        || tokens.at("security", "label")
        || (tokens.at("select", "*", "from", "pg_catalog", ".")
            && tokens.peek(5).text().startsWith("pg_restore_"))
        || (tokens.at("alter") && statement.stream().anyMatch(token -> token.isAny(ALTERATIONS)));
  }

  private static void requirePassive(Token command) {
    if (STEERS_PSQL.matcher(command.text()).lookingAt()) {
      throw Syntax.error(
          command.place(),
          "only psql can follow " + command,
          "Put just the views that you want in this one file.");
    }
  }

  private static void requireSameMeaning(Tokens tokens) {
    if (!tokens.accept("session")) {
      tokens.accept("local");
    }
    Token name = tokens.take();
    if (name.is("search_path") || name.is("schema")) {
      if (!tokens.accept("to")) {
        tokens.accept("=");
      }
      requireUsualPath(
          name, tokens.rest().stream().filter(token -> !token.is(",")).map(Token::text));
    } else if (name.is("timezone")
        || name.is("time_zone")
        || (name.is("time") && tokens.at("zone"))) {
      throw Syntax.error(
          name.place(),
          "a views file cannot set the time zone",
          "Remove this. Name the zone in the queries, or set it on the source for Freshet's user.");
    } else if (name.is("standard_conforming_strings")
        && Set.of("off", "false").contains(tokens.peek(1).text().toLowerCase(Locale.ROOT))) {
      throw Syntax.error(
          name.place(),
          "a views file cannot turn standard_conforming_strings off",
          "Remove this, and write E'...' for a string with backslash escapes.");
    }
  }

  private static void requireUsualPath(Token setting, Stream<String> schemas) {
    if (!schemas
        .map(schema -> schema.strip().replace("\"", ""))
        .allMatch(USUAL_SCHEMAS::contains)) {
      throw Syntax.error(
          setting.place(),
          "a views file cannot set the search path",
          "Remove this, and write the schema before the names of views and tables.");
    }
  }
}
