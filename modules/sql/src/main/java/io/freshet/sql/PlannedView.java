package io.freshet.sql;

import io.freshet.core.catalog.Relation;
import io.freshet.core.catalog.Table;
import io.freshet.core.refresh.Group;
import io.freshet.core.target.ViewTable;
import io.freshet.sql.plan.Program;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the planner made of one view.
 *
 * @param group its method is complete just if there is no program, unless there is an error
 * @param reasons why it cannot be fast, in the order of the file; empty if it can
 * @param query what the source runs for it: its query, with earlier views of the file written out
 * @param tables those that its program reads, through other views too; empty without a program
 * @param watched under {@code ON CHANGE}, the tables whose changes make it due; else empty
 * @param plainViews the source's own views that it reads, through other views too
 * @param warnings what its owner may not expect, a line each; that it is not fast is not among them
 * @param error why it cannot be kept at all, if it was planned despite errors
 */
public record PlannedView(
    ViewTable table,
    Group group,
    @Nullable Program program,
    List<Reason> reasons,
    String query,
    List<Table> tables,
    List<Table> watched,
    List<Relation.PlainView> plainViews,
    List<String> warnings,
    @Nullable String error) {}
