package io.freshet.topology.streams;

import java.util.List;

/**
 * What one process does of the topology. A task is {@code mirror} or {@code worker-N}.
 *
 * @param state {@code WAITING} until Kafka has answered and older layouts have left; then that of
 *     Kafka Streams, such as {@code REBALANCING}, {@code RUNNING} or {@code ERROR}
 * @param active the tasks that it ran when it was last {@code RUNNING}
 * @param standby those of which it then kept a warm copy
 * @param restoring whether a task here waits for its state to be read from Kafka
 * @param restoredRecords how many records have been read for that since the start
 */
public record ComputeStatus(
    String state,
    List<String> active,
    List<String> standby,
    boolean restoring,
    long restoredRecords) {
  static final ComputeStatus WAITING = new ComputeStatus("WAITING", List.of(), List.of(), false, 0);

  public boolean isRunning() {
    return state.equals("RUNNING");
  }
}
