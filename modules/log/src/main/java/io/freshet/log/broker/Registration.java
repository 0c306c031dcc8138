package io.freshet.log.broker;

import java.lang.reflect.Field;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import kafka.server.ControllerServer;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.errors.BrokerIdNotRegisteredException;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.controller.ControllerRequestContext;
import org.apache.kafka.image.MetadataImage;
import scala.Option;

/**
 * Removes the broker's last registration before it starts again.
 *
 * <p>Left to itself, the broker first leads its partitions under that registration, and then loses
 * them all when it expires. Kafka 4.4.0's transaction coordinator takes a partition without a
 * leader for one that was deleted, so it would finish a commit that a crash had cut short without
 * writing its markers. The producer's next transaction would then decide what becomes of those
 * records.
 */
final class Registration {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final long POLL_MILLIS = 5;

  private Registration() {}

  /** Starts the server's controller alone, and returns once its metadata has no such broker. */
  static void withdraw(KafkaRaftServer server, int broker)
      throws ReflectiveOperationException,
          InterruptedException,
          ExecutionException,
          TimeoutException {
    Field field = KafkaRaftServer.class.getDeclaredField("controller");
    field.setAccessible(true);
    ControllerServer controller = (ControllerServer) ((Option<?>) field.get(server)).get();
    controller.startup();
    await(() -> controller.controller().isActive());
    ControllerRequestContext context =
        new ControllerRequestContext(
            new RequestHeaderData(), KafkaPrincipal.ANONYMOUS, OptionalLong.empty());
    try {
      controller
          .controller()
          .unregisterBroker(context, broker)
          .get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      if (!(e.getCause() instanceof BrokerIdNotRegisteredException)) {
        throw e;
      }
    }
    await(
        () -> {
          MetadataImage image = controller.metadataCache().currentImage();
          return !image.isEmpty() && image.cluster().broker(broker) == null;
        });
  }

  private static void await(BooleanSupplier condition)
      throws InterruptedException, TimeoutException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        throw new TimeoutException("its controller did not come up");
      }
      Thread.sleep(POLL_MILLIS);
    }
  }
}
