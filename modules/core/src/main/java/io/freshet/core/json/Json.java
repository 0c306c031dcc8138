package io.freshet.core.json;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.io.IOException;
import java.lang.reflect.Type;
import java.time.Instant;

/** Writes records by their components. Equal records give equal text. */
public final class Json {
  private static final ObjectMapper MAPPER =
      new ObjectMapper(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
                  .build())
          .registerModule(
              new SimpleModule()
                  .addSerializer(Instant.class, ToStringSerializer.instance)
                  .addDeserializer(
                      Instant.class,
                      new JsonDeserializer<Instant>() {
                        @Override
                        public Instant deserialize(JsonParser parser, DeserializationContext unused)
                            throws IOException {
                          return Instant.parse(parser.getText());
                        }
                      }))
          .setVisibility(PropertyAccessor.IS_GETTER, Visibility.NONE)
          .setDefaultPropertyInclusion(JsonInclude.Include.NON_NULL)
          .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
          .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);

  private Json() {}

  public static String write(Object value) {
    try {
      return MAPPER.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(e);
    }
  }

  public static <T> T read(String text, Class<T> type) {
    return type.cast(read(text, (Type) type));
  }

  /** Reads a value of a type that may have arguments, such as a list of records. */
  public static Object read(String text, Type type) {
    JavaType known = MAPPER.constructType(type);
    try {
      return MAPPER.readValue(text, known);
    } catch (JsonProcessingException e) {
      throw new FreshetException(
          ErrorCode.FORMAT_UNKNOWN,
          "a stored "
              + known.getRawClass().getSimpleName()
              + " is in a format that this release cannot read",
          "Run the release of Freshet that wrote it, or a later one.",
          e);
    }
  }
}
