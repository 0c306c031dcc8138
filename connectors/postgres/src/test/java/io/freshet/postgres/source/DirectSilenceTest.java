package io.freshet.postgres.source;

import io.freshet.core.source.CapturePath;

class DirectSilenceTest extends SilenceTest {
  @Override
  protected CapturePath capturePath() {
    return CapturePath.DIRECT;
  }
}
