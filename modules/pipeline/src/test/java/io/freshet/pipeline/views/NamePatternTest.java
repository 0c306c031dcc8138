package io.freshet.pipeline.views;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.catalog.TableName;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NamePatternTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "*|public|a|true",
        "*|other|a|false",
        "*.*|other|a|true",
        "s.a*b*a|s|aba|true",
        "s.a*a|s|a|false",
        "s.a*b*b|s|ab|false",
        "\"a.b\".\"*\"|a.b|*|true",
        "\"a.b\".\"*\"|a.b|x|false",
        "Sales|public|sales|false",
        "\"x\"\"y\"|public|x\"y|true"
      })
  void aPatternMatchesWholeNames(String pattern, String schema, String table, boolean matches) {
    assertThat(NamePattern.ofTables(pattern, "public").matches(new TableName(schema, table)))
        .isEqualTo(matches);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ".", "a.", ".a", "a..b", "a.b.c", "\"a", "a\"b\""})
  void aMalformedPatternIsRefused(String pattern) {
    assertThatThrownBy(() -> NamePattern.ofTables(pattern, "public"))
        .hasMessageContaining("[schema.]table");
  }
}
