package io.freshet.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.util.List;
import org.testcontainers.containers.GenericContainer;

/** A server in a container, on a fixed port so that a restart keeps its address. */
final class MysqlContainer implements MysqlServer.Host {
  private final GenericContainer<?> container;
  private final int port;
  private boolean created;

  MysqlContainer(MysqlServer.Flavor flavor, List<String> options) {
    try (ServerSocket free = new ServerSocket(0)) {
      port = free.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    container =
        new GenericContainer<>(flavor == MysqlServer.Flavor.MYSQL ? "mysql:9.6" : "mariadb:10.11");
    container.addEnv("MYSQL_ROOT_PASSWORD", MysqlServer.ROOT);
    container.setCommand(options.toArray(String[]::new));
    container.setPortBindings(List.of(port + ":3306"));
  }

  @Override
  public String address() {
    return container.getHost() + ":" + port;
  }

  @Override
  public void start() {
    if (created) {
      container.getDockerClient().startContainerCmd(container.getContainerId()).exec();
    } else {
      container.start();
      created = true;
    }
    MysqlServer.await(address(), container::isRunning, container::getLogs);
  }

  @Override
  public void stop() {
    container.getDockerClient().stopContainerCmd(container.getContainerId()).exec();
  }

  @Override
  public void close() {
    container.stop();
  }
}
