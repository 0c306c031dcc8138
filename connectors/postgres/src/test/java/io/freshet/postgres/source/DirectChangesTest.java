package io.freshet.postgres.source;

import io.freshet.core.source.CapturePath;

class DirectChangesTest extends ChangesTest {
  @Override
  protected CapturePath capturePath() {
    return CapturePath.DIRECT;
  }
}
