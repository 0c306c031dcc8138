package io.freshet.bench.comparison;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;

/**
 * Runs a file of Flink SQL in this process, with the settings of a properties file. It calls Flink
 * by reflection, so that the build needs none of Flink's jars.
 */
final class FlinkJob {
  private FlinkJob() {}

  public static void main(String[] files) throws IOException, ReflectiveOperationException {
    Properties settings = new Properties();
    settings.load(new StringReader(Files.readString(Path.of(files[0]))));
    Class<?> configuration = Class.forName("org.apache.flink.configuration.Configuration");
    Class<?> environment = Class.forName("org.apache.flink.table.api.TableEnvironment");
    Object tables =
        environment
            .getMethod("create", configuration)
            .invoke(null, configuration.getMethod("fromMap", Map.class).invoke(null, settings));
    Object result = null;
    for (String statement : Files.readString(Path.of(files[1])).split(Flink.SEPARATOR, -1)) {
      result = environment.getMethod("executeSql", String.class).invoke(tables, statement);
    }
    Class.forName("org.apache.flink.table.api.TableResult").getMethod("await").invoke(result);
  }
}
