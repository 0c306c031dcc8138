package io.freshet.mysql.text;

import io.freshet.core.catalog.TableName;
import io.freshet.mysql.catalog.ForeignKey;
import io.freshet.mysql.text.Effect.Kind;
import java.util.ArrayList;
import java.util.List;

/** Reads from a statement that the server has run what it did to rows. In doubt, it did more. */
public final class Effects {
  private static final String[] NOT_COLUMNS = {
    "INDEX",
    "KEY",
    "PRIMARY",
    "UNIQUE",
    "FOREIGN",
    "CONSTRAINT",
    "CHECK",
    "FULLTEXT",
    "SPATIAL",
    "PARTITION"
  };

  private final String schema;
  private final List<Effect> effects = new ArrayList<>();

  private Effects(String schema) {
    this.schema = schema;
  }

  /** The effects of a statement that ran with a default schema. */
  public static List<Effect> of(Words statement, String schema) {
    Effects reader = new Effects(schema);
    reader.statement(statement);
    return reader.effects;
  }

  private void statement(Words words) {
    if (words.accept("SET", "STATEMENT") && words.seek("FOR")) {
      statement(words);
    } else if (words.accept("TRUNCATE")) {
      words.accept("TABLE");
      add(Kind.TRUNCATE, words);
    } else if (words.accept("DROP")) {
      if (!dropsSchema(words) && (words.accept("TABLE") || words.accept("TABLES"))) {
        words.accept("IF", "EXISTS");
        words.list().forEach(item -> add(Kind.ROWS, item));
      }
    } else if (words.accept("RENAME", "TABLE") || words.accept("RENAME", "TABLES")) {
      words.accept("IF", "EXISTS");
      for (Words item : words.list()) {
        add(Kind.ROWS, item);
        item.seek("TO");
        add(Kind.ROWS, item);
      }
    } else if (words.accept("CREATE")) {
      create(words);
    } else if (words.accept("ALTER")) {
      alter(words);
    } else if (words.at(
            "INSERT", "REPLACE", "UPDATE", "DELETE", "LOAD", "SELECT", "WITH", "DO", "CALL", "(")
        || (words.accept("ANALYZE") && !words.has("TABLE") && !words.has("TABLES"))) {
      write(words);
    }
  }

  private boolean dropsSchema(Words words) {
    if (!words.accept("DATABASE") && !words.accept("SCHEMA")) {
      return false;
    }
    words.accept("IF", "EXISTS");
    return effects.add(new Effect(Kind.SCHEMA, new TableName(words.take(), "")));
  }

  private void create(Words words) {
    if (words.accept("OR", "REPLACE") && dropsSchema(words)) {
      return;
    }
    boolean temporary = words.accept("TEMPORARY");
    if (words.accept("TABLE")) {
      // With IF NOT EXISTS it either did nothing, or follows a drop, which has been told of.
      if (!words.accept("IF", "NOT", "EXISTS") && !temporary) {
        add(Kind.ROWS, words);
      }
      // Where rows are logged, the statement is logged without its query.
      if (words.has("SELECT")) {
        effects.add(new Effect(Kind.WRITE, new TableName("", "")));
      }
    }
  }

  /**
   * Monitors that write the server's own tables by statement are common, and those have no
   * triggers.
   */
  private void write(Words words) {
    boolean single =
        words.accept("INSERT", "INTO")
            || words.accept("REPLACE", "INTO")
            || words.accept("DELETE", "FROM");
    if (!single || !words.table(schema).schema().equals("mysql")) {
      effects.add(new Effect(Kind.WRITE, new TableName("", "")));
    }
  }

  private void alter(Words words) {
    words.accept("ONLINE");
    boolean dropsDuplicates = words.accept("IGNORE");
    words.accept("ONLINE");
    if (!words.accept("TABLE")) {
      return;
    }
    words.accept("IF", "EXISTS");
    TableName table = words.table(schema);
    if (words.accept("WAIT")) {
      words.take();
    }
    words.accept("NOWAIT");
    if (dropsDuplicates) {
      effects.add(new Effect(Kind.ROWS, table));
    }
    if (ForeignKey.acts(words, "DELETE") || ForeignKey.acts(words, "UPDATE")) {
      effects.add(new Effect(Kind.CASCADE, table));
    }
    words.list().forEach(clause -> clause(table, clause));
  }

  private void clause(TableName table, Words words) {
    if (words.accept("CONVERT", "TO")) {
      effects.add(new Effect(Kind.TEXT, table));
    } else if (movesRows(words)) {
      effects.add(new Effect(Kind.ROWS, table));
      if (words.seek("TABLE")) {
        add(Kind.ROWS, words);
      }
    } else if (words.accept("RENAME", "COLUMN")) {
      words.accept("IF", "EXISTS");
      String old = words.take();
      words.accept("TO");
      effects.add(new Effect(Kind.COLUMNS, table, List.of(old, words.take())));
    } else if (words.accept("RENAME") && !words.at("INDEX", "KEY")) {
      effects.add(new Effect(Kind.ROWS, table));
      if (words.at("TO", "AS", "=")) {
        words.take();
      }
      TableName renamed = words.table("");
      // A name without a schema is in the session's; some releases take the table's.
      for (String home :
          renamed.schema().isEmpty()
              ? List.of(schema, table.schema())
              : List.of(renamed.schema())) {
        effects.add(new Effect(Kind.ROWS, new TableName(home, renamed.name())));
      }
    } else if (words.at("ADD", "DROP", "MODIFY", "CHANGE")) {
      boolean renames = words.at("CHANGE");
      Kind kind = words.at("ADD") ? Kind.ADDED : Kind.COLUMNS;
      words.take();
      words.accept("COLUMN");
      words.accept("IF", "EXISTS");
      // A column that may have been there already has only changed if it was dropped before.
      if (!words.at(NOT_COLUMNS) && !words.at("IF")) {
        for (Words column : words.accept("(") ? words.list() : List.of(words)) {
          effects.add(
              new Effect(
                  kind,
                  table,
                  renames ? List.of(column.take(), column.take()) : List.of(column.take())));
        }
      }
    }
  }

  /** Another engine may hold other rows, or none. */
  private static boolean movesRows(Words clause) {
    Words engine = clause.rest();
    if (!engine.at("ADD", "DROP", "MODIFY", "CHANGE", "RENAME", "ALTER") && engine.seek("ENGINE")) {
      engine.accept("=");
      if (!engine.take().equalsIgnoreCase("InnoDB")) {
        return true;
      }
    }
    return clause.at("TRUNCATE", "EXCHANGE", "DISCARD", "IMPORT", "REORGANIZE", "CONVERT")
        || clause.has("DROP", "PARTITION")
        || clause.has("SYSTEM", "VERSIONING");
  }

  private void add(Kind kind, Words words) {
    effects.add(new Effect(kind, words.table(schema)));
  }
}
