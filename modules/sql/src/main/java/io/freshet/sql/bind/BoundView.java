package io.freshet.sql.bind;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Table;
import io.freshet.sql.file.ViewDefinition;
import io.freshet.sql.parse.Refusal;
import io.freshet.sql.plan.Plan;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A view of the file, bound but not optimized.
 *
 * @param columns as the source describes them
 * @param plan null if there are refusals
 * @param weights as a program holds them
 */
public record BoundView(
    ViewDefinition definition,
    List<Column> columns,
    @Nullable Plan plan,
    List<Refusal> refusals,
    List<Table> tables,
    Map<String, String> weights) {}
