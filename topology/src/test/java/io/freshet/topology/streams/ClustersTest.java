package io.freshet.topology.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.error.ErrorCode;
import io.freshet.log.topic.Cluster;
import io.freshet.testing.KafkaCluster;
import io.freshet.testing.LongTest;
import io.freshet.testing.SecuredKafka;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The topology on the kinds of cluster that teams run. */
@LongTest
class ClustersTest {
  @TempDir Path directory;

  @Test
  void theViewStaysRightWhileBrokersFail() throws Exception {
    try (KafkaCluster kafka = KafkaCluster.start(directory.resolve("kafka"));
        Rig rig = new Rig(directory, 2, new Cluster(kafka.address(), Map.of()))) {
      rig.startSupervised("a");
      rig.advance();
      rig.insert(50);
      rig.commit();
      kafka.kill(0);
      kafka.link(1).cut();
      kafka.link(1).mend();
      rig.advance();
    }
  }

  @Test
  void aUserWithRightsToThePipelinesNamesAloneCanRunIt() throws Exception {
    try (SecuredKafka kafka = SecuredKafka.start(directory.resolve("kafka"));
        Rig rig = new Rig(directory, 2, new Cluster(kafka.adminAddress(), Map.of()))) {
      Cluster secured = new Cluster(kafka.address(), kafka.properties());
      try (Compute unused = rig.start("a", rig.topics, secured)) {
        assertThat(rig.nextFailure().code()).isEqualTo(ErrorCode.PRIVILEGE_MISSING);
      }
      String names = rig.topics.pipeline() + "-";
      kafka.allow("Topic", names, "Read", "Write");
      kafka.allow("Group", names, "Read");
      kafka.allow("TransactionalId", names, "Write");
      rig.start("a", rig.topics, secured);
      rig.advance();
    }
  }
}
