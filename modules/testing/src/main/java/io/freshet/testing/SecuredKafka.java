package io.freshet.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.log.broker.EmbeddedBroker;
import io.freshet.log.broker.Nodes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/**
 * One real broker in this process, behind SASL_SSL and the standard authorizer. {@link #USER} may
 * do only what a test allows.
 */
public final class SecuredKafka implements AutoCloseable {
  public static final String USER = "freshet";
  public static final String PASSWORD = "kafka-s3cret";

  private static final String LOGIN =
      "org.apache.kafka.common.security.plain.PlainLoginModule required ";
  private static final String STORE_PASSWORD = "keystore";

  private final Path keys;
  private final String address;
  private final EmbeddedBroker broker;
  private final Admin admin;

  private SecuredKafka(Path directory) throws IOException {
    keys = Files.createDirectories(directory).resolve("kafka.p12");
    createKeys();
    address = Nodes.freeAddresses(1).get(0);
    broker = EmbeddedBroker.start(directory.resolve("kafka"), this::secure);
    admin = Admin.create(Map.of(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, broker.address()));
  }

  public static SecuredKafka start(Path directory) {
    try {
      return new SecuredKafka(directory);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String address() {
    return address;
  }

  /** What a client needs to log in as the user. */
  public Map<String, String> properties() {
    return properties(PASSWORD);
  }

  public Map<String, String> properties(String password) {
    return Map.of(
        "security.protocol",
        "SASL_SSL",
        "sasl.mechanism",
        "PLAIN",
        "sasl.jaas.config",
        LOGIN + "username=\"%s\" password=\"%s\";".formatted(USER, password),
        "ssl.truststore.location",
        keys.toString(),
        "ssl.truststore.type",
        "PKCS12",
        "ssl.truststore.password",
        STORE_PASSWORD);
  }

  /** A plain listener, where everybody is the administrator. */
  public String adminAddress() {
    return broker.address();
  }

  /** The administrator's client. It is closed with the broker. */
  public Admin admin() {
    return admin;
  }

  /**
   * Allows the user some operations, and returns once the broker knows.
   *
   * @param type as Kafka spells it: Topic, Group, TransactionalId or Cluster
   * @param prefix of the resources' names; kafka-cluster for the cluster
   * @param operations such as Read or DescribeConfigs
   */
  public void allow(String type, String prefix, String... operations) {
    ResourceType kind = ResourceType.valueOf(constant(type));
    ResourcePattern pattern =
        new ResourcePattern(
            kind,
            prefix,
            kind == ResourceType.CLUSTER ? PatternType.LITERAL : PatternType.PREFIXED);
    try {
      for (String operation : operations) {
        AclBinding binding =
            new AclBinding(
                pattern,
                new AccessControlEntry(
                    "User:" + USER,
                    "*",
                    AclOperation.valueOf(constant(operation)),
                    AclPermissionType.ALLOW));
        admin.createAcls(List.of(binding)).all().get();
        while (admin.describeAcls(binding.toFilter()).values().get().isEmpty()) {
          Thread.sleep(10);
        }
      }
    } catch (ExecutionException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    admin.close();
    broker.close();
  }

  private static String constant(String name) {
    return name.replaceAll("(?<=[a-z])(?=[A-Z])", "_").toUpperCase(Locale.ROOT);
  }

  private void secure(Properties settings) {
    settings.put("listeners", settings.get("listeners") + ",SASL_SSL://" + address);
    settings.put(
        "listener.security.protocol.map",
        "PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT");
    settings.put("sasl.enabled.mechanisms", "PLAIN");
    settings.put(
        "listener.name.sasl_ssl.plain.sasl.jaas.config",
        LOGIN + "user_%s=\"%s\";".formatted(USER, PASSWORD));
    settings.put("ssl.keystore.location", keys.toString());
    settings.put("ssl.keystore.type", "PKCS12");
    settings.put("ssl.keystore.password", STORE_PASSWORD);
    settings.put(
        "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
    settings.put("super.users", "User:ANONYMOUS");
  }

  private void createKeys() throws IOException {
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=localhost",
                "-ext",
                "SAN=ip:127.0.0.1",
                "-keystore",
                keys.toString(),
                "-storepass",
                STORE_PASSWORD)
            .redirectErrorStream(true)
            .start();
    String said = new String(keytool.getInputStream().readAllBytes(), UTF_8);
    if (keytool.onExit().join().exitValue() != 0) {
      throw new IOException("keytool failed: " + said);
    }
  }
}
