package io.freshet.mysql;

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
  private static Address parse(String url) {
    return Address.parse(new DatabaseUrl(url), Map.of("MYSQL_PWD", "from the environment"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"p@ss", "a:b#c", "100%", "a+b c", "pä$$&="})
  void aPasswordMayHoldSpecialCharacters(String password) {
    Address address = parse("mysql://me:" + password + "@db:3307/shop");
    assertThat(address.password()).isEqualTo(password);
    assertThat(address).hasToString("db:3307/shop");
  }

  @Test
  void theJdbcFormTakesItsLoginFromParameters() {
    Address address =
        parse(
            "jdbc:mariadb://[::1]/my%20shop?user=me&password=a%2Fb&ssl-mode=VERIFY_IDENTITY&ssl-ca=ca.pem");
    assertThat(address).hasToString("[::1]:3306/my shop");
    assertThat(address.properties())
        .isEqualTo(
            Map.of(
                "user",
                "me",
                "password",
                "a/b",
                "sslMode",
                "verify-full",
                "serverSslCert",
                "ca.pem"));
    assertThat(parse("mysql://me@db/shop").password()).isEqualTo("from the environment");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mysql://me:sec/ret@db/shop",
        "mysql://me:sec?ret@db/shop",
        "mysql://me:secret@db",
        "mysql://me:secret@db:99999/shop",
        "mysql://me:secret@a,b/shop",
        "mysql://me:secret@db/shop?ssl-mode=maybe"
      })
  void aWrongUrlIsRefusedWithoutItsPassword(String url) {
    assertThatThrownBy(() -> parse(url))
        .isInstanceOfSatisfying(
            FreshetException.class,
            fault -> assertThat(fault.code()).isEqualTo(ErrorCode.BAD_SETTING))
        .message()
        .doesNotContain("sec", "ret");
  }

  @ParameterizedTest
  @CsvSource({
    "useSSL=true, trust",
    "useSsl=true, trust",
    "requireSSL=1, trust",
    "ssl=true, trust",
    "useSSL=false,",
    "useSSL=true&verifyServerCertificate=true, verify-ca"
  })
  void otherClientsSwitchesForTlsAreHonoured(String parameters, String mode) {
    assertThat(parse("mysql://me@db/shop?" + parameters).properties().get("sslMode"))
        .isEqualTo(mode);
  }
}
