package io.freshet.core.catalog;

import io.freshet.core.value.Collation;
import io.freshet.core.value.Dialect;
import io.freshet.core.value.Type;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The planner's questions to a source. None changes anything, and each asks the server anew. */
public interface Catalog {
  Dialect dialect();

  /** The schema in which a name without one is looked for first. */
  String defaultSchema();

  /** The users' tables, in order: no view, no partition, and none that Freshet writes. */
  List<TableName> tables();

  /** Resolves a name as a query would; without a schema, along the search path. */
  Optional<Relation> relation(@Nullable String schema, String name);

  /** Resolves a type as a cast spells it: {@code numeric(8, 2)}, {@code public.mood[]}. */
  Optional<Type> type(String sql);

  /** Resolves the name in a COLLATE clause; {@code default} is the database's own. */
  Optional<Collation> collation(@Nullable String schema, String name);

  /** The time zone in which the database's sessions start, as the source names it. */
  String timeZone();

  /**
   * The names and types of a query's result, found without running it.
   *
   * @throws QueryRejectedException if the source does not accept the query
   */
  List<Column> describe(String query);

  /**
   * The relations that hold the rows which a query reads, as far as the source can tell without
   * running it: through plain views, but not through the bodies of functions. A partition counts as
   * its root.
   */
  List<TableName> relationsRead(String query);

  /** Those of the names that belong to a user's function which may read tables, in order. */
  List<String> functionsThatMayRead(List<String> names);

  /** Whether a table is known to be one that Freshet writes, with this database as a target. */
  boolean isViewTable(TableName table);

  /**
   * The source's own reading of a literal, in the spelling of {@code ValueText}.
   *
   * @throws QueryRejectedException if the text is not a value of the type
   */
  String constant(String text, Type type);

  /**
   * The text of an expression over constants that is not NULL, for probing how the source computes.
   *
   * @throws QueryRejectedException if the source cannot evaluate it
   */
  String evaluate(String expression);

  /** The strings in the order in which the source sorts them. */
  List<String> sort(List<String> strings, Collation collation);

  /**
   * Whether a function or operator of this name, not built in, is on the search path and could be
   * chosen for such arguments.
   */
  boolean hasUserRoutine(String name, List<Type> arguments);

  /** The source's own materialized views, each after those that it reads. */
  List<MaterializedView> materializedViews();

  /** A materialized view of the source, with the CREATE INDEX statements of its indexes. */
  record MaterializedView(TableName name, String query, List<String> indexes) {}
}
