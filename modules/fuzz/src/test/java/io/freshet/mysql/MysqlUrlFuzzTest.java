package io.freshet.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.util.Map;

class MysqlUrlFuzzTest {
  @FuzzTest
  void url(byte[] bytes) {
    DatabaseUrl url = new DatabaseUrl(new String(bytes, UTF_8));
    try {
      // Nothing but the hosts and the database may reach the driver through its URL.
      assertThat(Address.parse(url, Map.of()).jdbcUrl())
          .startsWith("jdbc:mariadb://")
          .doesNotContain("?", "@", "&");
    } catch (FreshetException refusal) {
      assertThat(refusal.code()).isEqualTo(ErrorCode.BAD_SETTING);
    }
  }
}
