package io.freshet.postgres.source;

import io.freshet.core.source.CapturePath;

class DirectContractTest extends PostgresSourceContractTest {
  @Override
  protected CapturePath capturePath() {
    return CapturePath.DIRECT;
  }
}
