package io.freshet.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.mysql.value.Input;
import java.io.IOException;

class JsonFuzzTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The first byte counts those at the end that are edits of a partial update. */
  @FuzzTest
  void document(byte[] bytes) throws IOException {
    if (bytes.length == 0) {
      return;
    }
    int edits = Math.max(1, bytes.length - (bytes[0] & 0xFF));
    try {
      JsonDocument document = JsonDocument.read(new Input(bytes, 1, edits));
      if (document.edit(new Input(bytes, edits, bytes.length))) {
        assertThat(JSON.readTree(document.toString()).isMissingNode()).isFalse();
      }
    } catch (FreshetException refusal) {
      assertThat(refusal.code()).isEqualTo(ErrorCode.SOURCE_FAILED);
    }
  }
}
