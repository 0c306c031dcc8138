package io.freshet.app.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;

class SettingsFuzzTest {
  @TempDir static Path folder;

  @FuzzTest
  void file(byte[] bytes) throws IOException {
    Path file = Files.write(folder.resolve("freshet.yaml"), bytes);
    try {
      Settings settings = new Settings(Map.of(), Map.of("SECRET", "$1\\"), file);
      assertThat(settings.http().port()).isBetween(0, 65_535);
      assertThat(settings.pipeline().targets()).isNotEmpty();
    } catch (FreshetException refusal) {
      assertThat(refusal.code()).isIn(ErrorCode.BAD_SETTING, ErrorCode.BAD_USAGE);
    }
  }

  @FuzzTest
  void amount(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    Amounts.time(text).ifPresent(time -> assertThat(time).isGreaterThanOrEqualTo(Duration.ZERO));
    Amounts.bytes(text).ifPresent(size -> assertThat(size).isNotNegative());
  }
}
