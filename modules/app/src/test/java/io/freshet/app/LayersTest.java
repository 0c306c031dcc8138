package io.freshet.app;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LayersTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(
              place -> !place.contains("/test-classes/") && !place.contains("/io/freshet/testing/"))
          .importPackages("io.freshet");

  @Test
  void dependenciesPointTowardCore() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .ensureAllClassesAreContainedInArchitecture()
        .layer("core")
        .definedBy("io.freshet.core..")
        .layer("jdbc")
        .definedBy("io.freshet.jdbc..")
        .layer("postgres")
        .definedBy("io.freshet.postgres..")
        .layer("mysql")
        .definedBy("io.freshet.mysql..")
        .layer("duckdb")
        .definedBy("io.freshet.duckdb..")
        .layer("sqlite")
        .definedBy("io.freshet.sqlite..")
        .layer("sql")
        .definedBy("io.freshet.sql..")
        .layer("log")
        .definedBy("io.freshet.log..")
        .layer("topology")
        .definedBy("io.freshet.topology..")
        .layer("pipeline")
        .definedBy("io.freshet.pipeline..")
        .layer("app")
        .definedBy("io.freshet.app..")
        .whereLayer("core")
        .mayNotAccessAnyLayer()
        .whereLayer("jdbc")
        .mayOnlyAccessLayers("core")
        .whereLayer("postgres")
        .mayOnlyAccessLayers("core", "jdbc")
        .whereLayer("mysql")
        .mayOnlyAccessLayers("core", "jdbc")
        .whereLayer("duckdb")
        .mayOnlyAccessLayers("core", "jdbc")
        .whereLayer("sqlite")
        .mayOnlyAccessLayers("core", "jdbc")
        .whereLayer("sql")
        .mayOnlyAccessLayers("core")
        .whereLayer("log")
        .mayOnlyAccessLayers("core")
        .whereLayer("topology")
        .mayOnlyAccessLayers("core", "sql", "log")
        .whereLayer("pipeline")
        .mayOnlyAccessLayers("core", "sql", "log", "topology")
        .whereLayer("app")
        .mayOnlyAccessLayers("core", "sql", "pipeline")
        .check(PRODUCT);
  }

  /** Each home must use its library, so that no rule passes because a package was renamed. */
  @ParameterizedTest(name = "{0}: {1}")
  @CsvSource({
    "io.debezium, postgres",
    "com.github.shyiko, mysql",
    "java.sql, jdbc postgres mysql duckdb sqlite app.demo",
    "org.duckdb, duckdb",
    "org.sqlite, sqlite",
    "org.postgresql, postgres",
    "org.apache.calcite, sql",
    "org.apache.kafka.streams, topology.streams",
    "org.rocksdb, topology.streams",
    "org.apache.kafka, log topology.streams postgres.source.debezium",
  })
  void aLibraryIsKnownOnlyInItsHomes(String library, String homes) {
    String[] packages =
        Stream.of(homes.split(" ", -1))
            .map(home -> "io.freshet." + home + "..")
            .toArray(String[]::new);
    noClasses()
        .that()
        .resideOutsideOfPackages(packages)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(library + "..")
        .check(PRODUCT);
    for (String home : packages) {
      assertThat(
              noClasses()
                  .that()
                  .resideInAPackage(home)
                  .should()
                  .dependOnClassesThat()
                  .resideInAPackage(library + "..")
                  .evaluate(PRODUCT)
                  .hasViolation())
          .as("%s uses %s", home, library)
          .isTrue();
    }
  }

  @Test
  void operatorsKnowNothingOfKafka() {
    noClasses()
        .that()
        .resideInAPackage("io.freshet.topology.operator..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.kafka..", "io.freshet.log..", "io.freshet.topology.streams..")
        .check(PRODUCT);
  }

  @Test
  void everyPackageIsNullMarked() {
    assertThat(PRODUCT.stream().map(JavaClass::getPackage).distinct())
        .isNotEmpty()
        .filteredOn(found -> !found.isAnnotatedWith(NullMarked.class))
        .isEmpty();
  }
}
