package io.freshet.postgres.source;

import io.freshet.core.source.CapturePath;

class DirectMigrationsTest extends MigrationsTest {
  @Override
  protected CapturePath capturePath() {
    return CapturePath.DIRECT;
  }
}
