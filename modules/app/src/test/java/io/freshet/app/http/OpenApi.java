package io.freshet.app.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** The API's description, as it is served. */
public final class OpenApi {
  private OpenApi() {}

  /** By method and path. */
  public static Map<String, JsonNode> operations() {
    Map<String, JsonNode> operations = new LinkedHashMap<>();
    read()
        .path("paths")
        .forEachEntry(
            (path, methods) ->
                methods.forEachEntry(
                    (method, operation) ->
                        operations.put(method.toUpperCase(Locale.ROOT) + " " + path, operation)));
    return operations;
  }

  /** Asserts that a route's report has all the fields that are described, and no other. */
  public static void assertDescribes(String route, JsonNode report) {
    assertFits(
        operations().get(route).at("/responses/200/content").findValue("$ref").asText(), report);
  }

  public static void assertIsFailure(JsonNode report) {
    assertFits("#/components/schemas/Failure", report);
  }

  private static void assertFits(String reference, JsonNode report) {
    JsonNode schemas = read().at("/components/schemas");
    for (JsonNode schema : schemas) {
      if (schema.has("properties")) {
        ((ObjectNode) schema).put("additionalProperties", false);
      }
    }
    ObjectNode root =
        JsonNodeFactory.instance.objectNode().put("$ref", reference).set("$defs", schemas);
    Schema schema =
        SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
            .getSchema(root.toString().replace("#/components/schemas/", "#/$defs/"));
    assertThat(schema.validate(report)).as(report.toString()).isEmpty();
  }

  private static JsonNode read() {
    try {
      return new ObjectMapper().readTree(Resources.description());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
