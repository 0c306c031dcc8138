package io.freshet.app;

import io.freshet.testing.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A test with a site of its own. */
abstract class OnSite {
  @TempDir Path folder;
  Site site;
  TestDatabase source;
  TestDatabase target;

  @BeforeEach
  void openSite() {
    site = new Site(folder);
    source = site.source;
    target = site.target;
  }

  @AfterEach
  void closeSite() {
    site.close();
  }
}
