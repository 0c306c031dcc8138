package io.freshet.core.source;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A source, as one pipeline sees it. Its methods may be called from any thread, and connect again
 * after a {@link RetriableException}.
 */
public interface Source extends AutoCloseable {
  Catalog catalog();

  /** Equals {@code Target.identity} just if both are the same database, by whichever address. */
  String identity();

  /**
   * Takes out of the log any table whose writes fail while it is there: once before it returns, and
   * then every second until {@link #close}. It needs no stream and never throws. {@link
   * #interrupted} and {@link #mark} show the gap.
   */
  void guard();

  /**
   * Checks the server's settings, our privileges, the tables, and that nobody else is reading the
   * log under our name. Changes nothing.
   *
   * @param mayAlter whether {@link #publish} is allowed to alter tables that need it; if not, such
   *     tables are an error whose fix lists the statements
   */
  void check(List<Table> tables, boolean mayAlter);

  /**
   * Every fault that {@link #check} could find, and not just the first. A pipeline of this name
   * that is running is none.
   */
  List<FreshetException> diagnose(List<Table> tables, boolean mayAlter);

  /**
   * Makes the log carry the changes of just these tables. A table whose writes this would break is
   * altered if that is allowed, and else left out. It is refused while somebody else reads the log
   * under our name.
   *
   * @return the tables left out, each with the statements that would mend it
   */
  Map<TableName, String> publish(List<Table> tables, boolean mayAlter);

  /**
   * Those of the tables that {@link #publish} would have to alter or leave out. Changes nothing.
   */
  Set<TableName> unpublishable(List<Table> tables);

  /**
   * Whether the log that is held for this pipeline goes on from a position. A gap in the changes of
   * single tables is for {@link #interrupted} to tell. Ask before {@link #publish}.
   */
  boolean canResume(String pipelineId, Position position);

  /**
   * Those of the tables, which were all published for this pipeline, whose changes the log may have
   * lacked at some time since. Ask before {@link #publish}, which starts their record anew. A gap
   * that it closes untold ends the whole log, so that {@link #canResume} is false.
   */
  Set<TableName> interrupted(List<Table> published);

  /**
   * Starts holding the log for a pipeline, in place of any held under our name. Call it after
   * {@link #publish}.
   *
   * @return the tables as they are where that log starts
   */
  Cut begin(String pipelineId);

  /**
   * The published tables as they are now, while the log that is held stays as it is. It waits for
   * the transactions that are writing.
   *
   * @throws java.util.concurrent.CancellationException if the thread is interrupted, which it stays
   */
  Cut cut();

  /** The source as it is now. Unlike a cut, it waits for nothing and needs no slot. */
  Snapshot snapshot();

  /**
   * Sends the listener each transaction after a position, from a thread of the stream's own. A
   * table that is given without columns is only watched: its changes have empty rows, and none is a
   * misfit. The stream fails if one of the tables exists and is not published.
   */
  ChangeStream stream(Position after, List<Table> tables, ChangeListener listener);

  /**
   * Names the present. The stream will bring a commit at or after the returned position, even if no
   * table changes, and whatever had committed before the call comes no later than that commit.
   */
  Position mark();

  /** Makes {@link #begin} and {@link #cut}, which wait for open transactions, fail from now on. */
  void cancel();

  /**
   * Cuts off another process of this same pipeline that is still reading the log, as a frozen one
   * does. A reader of any other pipeline is left alone.
   */
  void takeOver(String pipelineId);

  /** Says that this process no longer captures, so that another may begin the log anew. */
  default void standDown() {}

  /** What is held of the log under our name. Changes nothing. */
  Retention retention();

  /**
   * The statements with which an administrator lets our user capture these tables, whether or not
   * they have been run.
   */
  List<String> grants(List<Table> tables);

  /** Removes what {@link #publish} and {@link #begin} created through this object, and no more. */
  void abandon();

  /**
   * Removes all that is held under this pipeline's name, unless somebody is reading it.
   *
   * @return what was removed, such as "the replication slot freshet"
   */
  List<String> destroy();

  @Override
  void close();
}
