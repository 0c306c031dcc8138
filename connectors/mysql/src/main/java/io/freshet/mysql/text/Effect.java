package io.freshet.mysql.text;

import io.freshet.core.catalog.TableName;
import java.util.List;

/**
 * Something that a statement in the binary log does to rows, which no row event tells of.
 *
 * @param columns those that it adds or changes
 */
public record Effect(Kind kind, TableName table, List<String> columns) {
  /** What it does. */
  public enum Kind {
    /** It empties the table. */
    TRUNCATE,
    /** It replaces the table, or adds or removes some of its rows. */
    ROWS,
    /** It adds columns. */
    ADDED,
    /** It drops, renames or rewrites columns. */
    COLUMNS,
    /** It converts all text to another character set. */
    TEXT,
    /** It adds a foreign key that changes the table's rows. */
    CASCADE,
    /** It drops every table of the table's schema. */
    SCHEMA,
    /** It writes rows, and through triggers, views and functions they may be of any table. */
    WRITE
  }

  Effect(Kind kind, TableName table) {
    this(kind, table, List.of());
  }
}
