package io.freshet.testing;

import org.testcontainers.DockerClientFactory;

/** Decides between containers and embedded servers. */
final class Docker {
  private static final boolean ANSWERS = DockerClientFactory.instance().isDockerAvailable();

  private Docker() {}

  static boolean answers() {
    return ANSWERS;
  }
}
