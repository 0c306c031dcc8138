package io.freshet.core.connector;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatabaseUrlTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          postgresql://ann:hush@db:5432/shop                  | postgresql://ann:***@db:5432/shop
          postgres://ann:hu@s/h:x@db/shop                     | postgres://ann:***@db/shop
          jdbc:postgresql://db/shop?password=hush&user=ann    | jdbc:postgresql://db/shop?password=***&user=ann
          postgresql://db/shop?user=ann&sslPassword=hu&sh     | postgresql://db/shop?user=ann&sslPassword=***
          ann:hush@db/shop                                    | ann:***@db/shop
          host=db password=hush                               | host=db password=***
          postgresql://ann@db:5432/shop                       | postgresql://ann@db:5432/shop
          """)
  void printingHidesThePassword(String url, String printed) {
    assertThat(new DatabaseUrl(url)).hasToString(printed);
  }

  @Test
  void theSchemeIgnoresJdbcAndCase() {
    assertThat(new DatabaseUrl("jdbc:PostgreSQL://db/shop").scheme()).isEqualTo("postgresql");
    assertThat(new DatabaseUrl("/tmp/shop").scheme()).isEmpty();
  }
}
