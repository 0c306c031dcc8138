package io.freshet.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.openqa.selenium.By;
import org.openqa.selenium.NoSuchElementException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** A headless Chromium from the PATH, which downloads nothing and calls nobody on its own. */
final class Browser implements AutoCloseable {
  final ChromeDriver driver;

  Browser(Path profile) {
    File chromium = program("chromium");
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(chromium)
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--force-prefers-reduced-motion",
                "--window-size=1280,1400",
                "--user-data-dir=" + profile);
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox"); // It will not start as root otherwise.
    }
    options.setCapability(ChromeOptions.LOGGING_PREFS, Map.of(LogType.BROWSER, "SEVERE"));
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(program("chromedriver"))
                .build(),
            options);
  }

  WebElement find(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  /** Waits until an element shows all these words. */
  void awaitText(String selector, String... words) {
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(250))
        .atMost(FreshetProcess.PATIENCE)
        .ignoreExceptionsInstanceOf(NoSuchElementException.class)
        .untilAsserted(() -> assertThat(find(selector).getText()).contains(words));
  }

  void press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  /** Those on the console since the last call: faults of scripts, loads and the page's policy. */
  List<String> errors() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  @Override
  public void close() {
    driver.quit();
  }

  private static File program(String name) {
    Optional<File> found =
        Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
            .map(folder -> new File(folder, name))
            .filter(File::canExecute)
            .findFirst();
    if (found.isPresent()) {
      return found.get();
    }
    String reason = "there is no " + name + " on PATH";
    if (System.getenv("FRESHET_REQUIRE_SERVERS") != null) {
      throw new IllegalStateException("FRESHET_REQUIRE_SERVERS is set, but " + reason);
    }
    System.err.println("Skipping the test of the dashboard in a browser: " + reason + ".");
    return Assumptions.abort(reason);
  }
}
