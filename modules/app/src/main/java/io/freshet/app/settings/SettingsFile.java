package io.freshet.app.settings;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * Reads {@code freshet.yaml}. Values are taken as the text that was written, never as YAML's types.
 * A variable is expanded only in a value that is used, so {@code status} needs no database's
 * password.
 */
final class SettingsFile {
  private static final int MAX_BYTES = 1 << 20;
  private static final String TOPICS = "topics";
  private static final String KAFKA_ADDRESS = "bootstrap.servers";
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}");

  /**
   * A shell's {@code ${NAME:-default}}. Kafka's own {@code ${provider:path:key}} is let through.
   */
  private static final Pattern FALLBACK = Pattern.compile("\\$\\{\\w++:?[-=?]");

  private static final int LONGEST_KEY = 60;

  private final Path path;
  private final Map<String, String> environment;
  private final Map<Setting, List<Node>> values = new EnumMap<>(Setting.class);
  private final Map<String, Node> topicProperties = new LinkedHashMap<>();
  private final Map<String, Node> kafkaProperties = new LinkedHashMap<>();

  SettingsFile(Path path, Map<String, String> environment) {
    this.path = path;
    this.environment = environment;
  }

  List<Given> get(Setting setting) {
    return values.getOrDefault(setting, List.of()).stream()
        .map(value -> new Given(text(value), place(value) + ": " + setting.key()))
        .toList();
  }

  boolean hasKafkaProperties() {
    return !kafkaProperties.isEmpty();
  }

  Map<String, String> kafkaProperties() {
    return expand(kafkaProperties);
  }

  Map<String, String> topicProperties() {
    return expand(topicProperties);
  }

  void read() {
    Node root = parse();
    if (root == null) {
      return;
    }
    if (!(root instanceof MappingNode mapping)) {
      throw wrong(
          root,
          "the file is not a list of settings",
          "Write one setting a line, as in `name: shop`.");
    }
    Set<String> seen = new HashSet<>();
    for (NodeTuple entry : mapping.getValue()) {
      String key = key(entry.getKeyNode());
      Node value = entry.getValueNode();
      if (!seen.add(key)) {
        throw wrong(entry.getKeyNode(), key + " is set twice", "Keep one of the two.");
      }
      if (key.equals(TOPICS)) {
        readTopics(value);
        continue;
      }
      Setting setting = Setting.valueOf(key.toUpperCase(Locale.ROOT));
      if (setting == Setting.KAFKA && value instanceof MappingNode properties) {
        readKafka(properties);
      } else if (value instanceof SequenceNode list) {
        values.put(setting, list.getValue());
      } else if (!value.getTag().equals(Tag.NULL)) {
        values.put(setting, List.of(value));
      }
    }
  }

  private void readKafka(MappingNode properties) {
    for (NodeTuple entry : properties.getValue()) {
      put(kafkaProperties, entry);
    }
    Node address = kafkaProperties.remove(KAFKA_ADDRESS);
    if (address != null) {
      values.put(Setting.KAFKA, List.of(address));
    }
  }

  /** Kafka's names are all in lower case, and it would ignore one that is not. */
  private void put(Map<String, Node> properties, NodeTuple entry) {
    String key = text(entry.getKeyNode()).toLowerCase(Locale.ROOT);
    if (properties.put(key, entry.getValueNode()) != null) {
      throw wrong(entry.getKeyNode(), word(key) + " is set twice", "Keep one of the two.");
    }
  }

  private void readTopics(Node value) {
    if (value.getTag().equals(Tag.NULL)) {
      return;
    }
    if (!(value instanceof MappingNode properties)) {
      throw wrong(
          value,
          "topics is not a list of properties",
          "Indent one a line, as in `segment.bytes: 134217728`.");
    }
    properties.getValue().forEach(entry -> put(topicProperties, entry));
  }

  private Map<String, String> expand(Map<String, Node> properties) {
    Map<String, String> expanded = new LinkedHashMap<>();
    properties.forEach((key, value) -> expanded.put(key, text(value)));
    return expanded;
  }

  private String key(Node keyNode) {
    String written = keyNode instanceof ScalarNode scalar ? scalar.getValue() : "";
    String key = written.strip().toLowerCase(Locale.ROOT).replace('-', '_');
    LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
    String nearest =
        Stream.concat(Stream.of(Setting.values()).map(Setting::key), Stream.of(TOPICS))
            .min(Comparator.comparing(known -> distance.apply(known, word(key))))
            .orElseThrow();
    if (!nearest.equals(key)) {
      throw wrong(keyNode, "there is no setting " + word(written), "Did you mean " + nearest + "?");
    }
    return nearest;
  }

  /** A line that lacks the blank after its colon is all one key, perhaps with a password in it. */
  private static String word(String key) {
    String word = key.replaceFirst("(?s)[^\\w.-].*", "...");
    return word.length() > LONGEST_KEY ? word.substring(0, LONGEST_KEY) + "..." : word;
  }

  private String text(Node node) {
    if (!(node instanceof ScalarNode scalar)) {
      throw wrong(node, "one value is expected here, not several", "Write it as `key: value`.");
    }
    if (FALLBACK.matcher(scalar.getValue()).find()) {
      throw wrong(
          node, "a variable cannot have a default here", "Write ${NAME}, and set the variable.");
    }
    return VARIABLE
        .matcher(scalar.getValue().strip())
        .replaceAll(
            variable -> {
              String value = environment.get(variable.group(1));
              if (value == null) {
                throw wrong(
                    node,
                    "the environment variable " + variable.group(1) + " is not set",
                    "Set it, or write the value in the file.");
              }
              return Matcher.quoteReplacement(value.replaceFirst("\\R\\z", ""));
            });
  }

  private @Nullable Node parse() {
    try (InputStream in = Files.newInputStream(path)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw unreadable(path.toString(), "is larger than 1 MiB");
      }
      return new Yaml(new LoaderOptions()).compose(reader(bytes));
    } catch (NoSuchFileException e) {
      throw new FreshetException(
          ErrorCode.BAD_SETTING, path + " does not exist", "Correct --config.");
    } catch (AccessDeniedException e) {
      throw new FreshetException(
          ErrorCode.BAD_SETTING,
          "cannot read " + path + ": permission denied",
          "Let this user read it.");
    } catch (MarkedYAMLException e) {
      // The parser's own message quotes the line, which may hold a password.
      throw unreadable(path + ":" + (e.getProblemMark().getLine() + 1), "is not valid YAML");
    } catch (IOException | YAMLException e) {
      throw unreadable(path.toString(), "cannot be read as YAML in UTF-8 or UTF-16");
    }
  }

  /** Without a byte order mark, YAML tells UTF-16 by the zero byte of its first character. */
  private static Reader reader(byte[] bytes) {
    InputStream in = new ByteArrayInputStream(bytes);
    return bytes.length < 2 || (bytes[0] != 0 && bytes[1] != 0)
        ? new UnicodeReader(in)
        : new InputStreamReader(in, (bytes[0] == 0 ? UTF_16BE : UTF_16LE).newDecoder());
  }

  private static FreshetException unreadable(String place, String problem) {
    return new FreshetException(
        ErrorCode.BAD_SETTING,
        place + " " + problem,
        "Write one `key: value` a line, with plain blanks and not tabs or no-break spaces, and quote a value that starts with * or holds ': ' or ' #'.");
  }

  private FreshetException wrong(Node node, String problem, String fix) {
    return new FreshetException(ErrorCode.BAD_SETTING, place(node) + ": " + problem, fix);
  }

  private String place(Node node) {
    return path + ":" + (node.getStartMark().getLine() + 1);
  }
}
