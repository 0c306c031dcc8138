package io.freshet.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AddressTest {
  private static final Map<String, String> ENVIRONMENT =
      Map.of("PGUSER", "envuser", "PGPASSWORD", "envsecret");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          postgresql://ann:pw@db:6000/shop | db:6000/shop | ann | pw
          postgres://a%40b:p%2F+%:@x@db/my%20shop | db:5432/my shop | a@b | p/+%:@x
          jdbc:postgresql://db/shop?user=a@b&password=x%26y=z | db:5432/shop | a@b | x&y=z
          postgresql://[::1]:7,two | [::1]:7,two:5432/envuser | envuser | envsecret
          postgresql:///shop?host=db&port=9 | db:9/shop | envuser | envsecret
          POSTGRESQL://ann@/shop | localhost:5432/shop | ann | envsecret
          """)
  void aUrlIsReadAsLibpqReadsIt(String url, String place, String user, String password) {
    Address address = Address.parse(new DatabaseUrl(url), ENVIRONMENT);
    assertThat(address).hasToString(place);
    assertThat(address.properties()).isEqualTo(Map.of("user", user, "password", password));
  }

  @Test
  void parametersArePassedOnUnderTheDriversNames() {
    DatabaseUrl url = new DatabaseUrl("postgres://db/shop?sslmode=require&application_name=x");
    assertThat(Address.parse(url, Map.of()).properties())
        .containsEntry("sslmode", "require")
        .containsEntry("ApplicationName", "x");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "postgresql:shop",
        "postgresql://ann:sesame@db:port/shop",
        "postgresql://ann:sesame@db:99999/shop",
        "postgresql://ann:12/sesame@db/shop",
        "postgresql://ann:sesame?x@db/shop",
        "postgresql://db/shop?password=a&sesame",
        "postgresql:///shop?host=/var/run/postgresql"
      })
  void aMalformedUrlIsRefusedWithoutItsPassword(String url) {
    assertThatThrownBy(() -> Address.parse(new DatabaseUrl(url), Map.of()))
        .isInstanceOfSatisfying(
            FreshetException.class,
            fault -> assertThat(fault.code()).isEqualTo(ErrorCode.BAD_SETTING))
        .hasMessageNotContaining("sesame");
  }
}
