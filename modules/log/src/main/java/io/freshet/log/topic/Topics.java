package io.freshet.log.topic;

import java.util.Map;

/** The names of a pipeline's topics. Its name holds no hyphen, so no two pipelines' collide. */
public record Topics(String pipeline, int partitions) {
  /** Every definition that the pipeline has had. */
  public String definitions() {
    return pipeline + "-definitions";
  }

  /** From capture to the mirror. */
  public String changes() {
    return pipeline + "-changes";
  }

  /** The mirror's calls to itself. */
  public String resume() {
    return pipeline + "-resume";
  }

  /** Between the tasks, if there is more than one partition. */
  public String exchange() {
    return exchangePrefix() + partitions;
  }

  String exchangePrefix() {
    return pipeline + "-exchange-";
  }

  /** From the topology to the sink writer, for the refresh group {@code default}. */
  public String deltas() {
    return pipeline + "-deltas-default";
  }

  /** The Streams application's id, which is its group's and starts its changelogs' names. */
  public String application() {
    return pipeline + "-topology";
  }

  /** The topics that the topology reads, with their numbers of partitions. */
  public Map<String, Integer> topologyInputs() {
    return partitions == 1
        ? Map.of(changes(), 1, resume(), 1)
        : Map.of(changes(), 1, resume(), 1, exchange(), partitions);
  }
}
