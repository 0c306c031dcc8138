package io.freshet.postgres.source;

import io.freshet.core.source.CapturePath;
import io.freshet.testing.LongTest;

@LongTest
class DirectSilenceTest extends SilenceTest {
  @Override
  protected CapturePath capturePath() {
    return CapturePath.DIRECT;
  }
}
