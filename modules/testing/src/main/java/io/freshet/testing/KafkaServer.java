package io.freshet.testing;

import io.freshet.log.broker.EmbeddedBroker;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;
import org.testcontainers.kafka.KafkaContainer;

/** A Kafka cluster of one broker, outside any pipeline. Tests share it under different names. */
public final class KafkaServer {
  private final String address;

  private KafkaServer(String address) {
    this.address = address;
  }

  /** The one broker that all tests of this JVM share. It stops when the JVM does. */
  public static KafkaServer shared() {
    return Shared.SERVER;
  }

  /** The host and port. */
  public String address() {
    return address;
  }

  private static KafkaServer inContainer() {
    KafkaContainer container = new KafkaContainer("apache/kafka:4.1.0");
    container.start();
    return new KafkaServer(container.getBootstrapServers());
  }

  private static KafkaServer embedded() {
    try {
      Path directory = Files.createTempDirectory("freshet-kafka");
      EmbeddedBroker broker = EmbeddedBroker.start(directory);
      Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(broker, directory)));
      return new KafkaServer(broker.address());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void stop(EmbeddedBroker broker, Path directory) {
    broker.close();
    try (Stream<Path> paths = Files.walk(directory)) {
      paths.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static final class Shared {
    static final KafkaServer SERVER = Docker.answers() ? inContainer() : embedded();
  }
}
