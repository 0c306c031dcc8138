package io.freshet.log.topic;

import java.util.List;
import java.util.stream.Stream;

/** What a pipeline's user must be allowed in a cluster that has an authorizer. */
public final class Acls {
  private Acls() {}

  /** The commands that allow it. All of a pipeline's names start with its own and a hyphen. */
  public static List<String> commands(Cluster cluster, String pipeline) {
    return Stream.of(
            allow("topic", "Read", "Write", "Delete", "DescribeConfigs"),
            allow("group", "Read", "Delete"),
            allow("transactional-id", "Write"))
        .map(
            rest ->
                "kafka-acls.sh --bootstrap-server %s --add --allow-principal User:NAME --resource-pattern-type prefixed %s"
                    .formatted(cluster.address(), rest.formatted(pipeline + "-")))
        .toList();
  }

  private static String allow(String resource, String... operations) {
    return "--" + resource + " %s --operation " + String.join(" --operation ", operations);
  }
}
