package io.freshet.postgres.target;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.catalog.TableName;
import io.freshet.core.connector.Connector;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.source.Source;
import java.util.List;
import org.junit.jupiter.api.Test;

class SourceAsTargetTest extends TargetFixture {
  @Test
  void theCatalogTellsAViewsTableFromAUsers() {
    publish(view(List.of(0), ID));
    database.execute("CREATE TABLE own (id int)");
    DatabaseUrl url = new DatabaseUrl(database.url());
    try (Source source = Connector.serving(url).openSource(url, "shop")) {
      assertThat(source.catalog().isViewTable(new TableName("public", "v"))).isTrue();
      assertThat(source.catalog().isViewTable(new TableName("public", "own"))).isFalse();
    }
  }
}
