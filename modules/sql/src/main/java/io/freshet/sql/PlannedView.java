package io.freshet.sql;

import io.freshet.core.catalog.Relation;
import io.freshet.core.catalog.Table;
import io.freshet.core.target.ViewTable;
import io.freshet.sql.plan.Program;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the planner made of one view.
 *
 * @param program null if the view is not fast
 * @param reasons why it is not, in the order of the file; empty if it is
 * @param tables those that it reads, through other views too
 * @param plainViews the source's own views that it or an earlier view of the file reads
 */
public record PlannedView(
    ViewTable table,
    @Nullable Program program,
    List<Reason> reasons,
    List<Table> tables,
    List<Relation.PlainView> plainViews) {}
