package io.freshet.postgres.source;

import io.freshet.core.source.CapturePath;

class DirectStreamTest extends StreamTest {
  @Override
  protected CapturePath capturePath() {
    return CapturePath.DIRECT;
  }
}
