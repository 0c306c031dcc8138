package io.freshet.log.definition;

/**
 * How the operators are divided. Their state and their exchange belong to one layout, so a change
 * of the number of partitions starts both from empty.
 *
 * @param id 0 for a pipeline's first; each later one has a greater id
 */
public record Layout(long id, int partitions) {
  /** What the names of its store and its exchange end with. */
  public String suffix() {
    return partitions + (id == 0 ? "" : "-" + id);
  }
}
