package io.freshet.sql.function;

import static io.freshet.sql.function.Term.call;
import static io.freshet.sql.function.Term.literal;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.freshet.core.json.Json;
import io.freshet.core.row.Row;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Bytes;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Type;
import io.freshet.sql.order.KeyEncoder;
import io.freshet.sql.plan.SortKey;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Order, case and patterns under each kind of collation, against PostgreSQL. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CollationTest {
  private final Oracle oracle = new Oracle("LOCALE 'C'", "UTC");
  private final Type text = oracle.type("text");
  private final Term first = Term.column(0, text);
  private final Term second = Term.column(1, text);

  @AfterEach
  void agreesWithPostgres() {
    assertThat(oracle.takeDifferences()).isEmpty();
  }

  @AfterAll
  void close() {
    oracle.close();
  }

  /** A libc collation can be tested only where this host and the server both have its locale. */
  private Collation collation(String name) {
    Optional<Collation> collation = oracle.catalog.collation(null, name);
    assumeTrue(collation.isPresent() && Letters.exists(collation.get()));
    return collation.orElseThrow();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"C", "C.utf8", "en_US.utf8", "tr_TR.utf8", "en-US-x-icu", "sv-x-icu", "tr-x-icu"})
  void textFollowsItsCollation(String name) {
    Term collated = first.under(collation(name));
    List<Type> columns = List.of(text, text);
    for (Term term :
        List.of(
            call("<", collated, second),
            call(">=", second, call("||", collated, literal("a"))),
            call("lower", collated),
            call("upper", collated),
            call("~~*", collated, second),
            call("~*", collated, literal("[à-ï]|SS|i")),
            call(
                "regexp_replace",
                collated,
                literal("\\w\\s|[[:upper:]]|\\d"),
                literal("-"),
                literal("g")))) {
      assertThat(oracle.check(term, columns, oracle.rows(columns, 600))).isPositive();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"C", "en_US.utf8", "en-US-x-icu"})
  void keysOfTextSortAsPostgresSorts(String name) {
    Collation collation = collation(name);
    Random random = new Random(Samples.SEED);
    List<String> words =
        Stream.of(
                "aAbBeéÉ zZ-_.,'019ßæøñçяЯ日\t\u0001",
                "aA12 ,-",
                "日本1 aA\u0301",
                "한あアa1 ",
                "lL·иЙ\u0306 0")
            .flatMap(
                letters -> Stream.generate(() -> Samples.word(random, letters, 8)).limit(4_000))
            .distinct()
            .toList();
    KeyEncoder keys =
        KeyEncoder.ordering(
            List.of(text.withCollation(collation)), List.of(new SortKey(0, false, false)));
    Map<Bytes, String> sorted = new TreeMap<>();
    words.forEach(word -> sorted.put(new Bytes(keys.encode(Row.of(word))), word));

    List<String> ours = List.copyOf(sorted.values());
    List<String> theirs = oracle.catalog.sort(words, collation);
    assertThat(
            IntStream.range(0, words.size())
                .filter(i -> !ours.get(i).equals(theirs.get(i)))
                .limit(5)
                .mapToObj(i -> ours.get(i) + " for " + theirs.get(i)))
        .isEmpty();
  }

  static Stream<String> orderedTypes() {
    return Stream.concat(
        Samples.SCALARS.stream().filter(name -> !name.equals("json")),
        Stream.of("numeric[]", "text[]"));
  }

  @ParameterizedTest
  @MethodSource("orderedTypes")
  void keysRankRowsAsPostgresDoes(String name) {
    Type type = oracle.type(name);
    List<Type> columns = List.of(type, Type.BOOLEAN);
    List<List<@Nullable String>> texts = oracle.rows(columns, 999);
    List<Row> rows =
        texts.stream()
            .map(row -> Row.of(parse(row.get(0), type), parse(row.get(1), Type.BOOLEAN)))
            .toList();
    for (SortKey key :
        List.of(
            new SortKey(0, false, false),
            new SortKey(0, true, true),
            new SortKey(0, true, false))) {
      String order =
          (key.descending() ? "DESC" : "") + (key.nullsFirst() ? " NULLS FIRST" : " NULLS LAST");
      List<Integer> expected =
          oracle
              .database
              .rows(
                  """
                  SELECT dense_rank() OVER (ORDER BY (r ->> 0)::%s %s, (r ->> 1)::boolean) - 1
                  FROM jsonb_array_elements(%s) WITH ORDINALITY t (r, n) ORDER BY n
                  """
                      .formatted(type.sql(), order, Term.quote(Json.write(texts))))
              .stream()
              .map(row -> Integer.valueOf(requireNonNull(row.get(0))))
              .toList();
      List<Bytes> ordering =
          keys(KeyEncoder.ordering(columns, List.of(key, new SortKey(1, false, false))), rows);
      List<Bytes> equality = keys(KeyEncoder.equality(columns, List.of(0, 1)), rows);
      List<Bytes> ranks = List.copyOf(new TreeSet<>(ordering));

      assertThat(ordering.stream().map(ranks::indexOf)).isEqualTo(expected);
      assertThat(equality.stream().map(equality::indexOf))
          .isEqualTo(expected.stream().map(expected::indexOf).toList());
    }
  }

  private static @Nullable Object parse(@Nullable String text, Type type) {
    return text == null ? null : ValueText.parse(text, type);
  }

  private static List<Bytes> keys(KeyEncoder encoder, List<Row> rows) {
    return rows.stream().map(row -> new Bytes(encoder.encode(row))).toList();
  }

  @Test
  void aCollationThatDisagreesOrIsMissingIsNotFast() {
    for (Collation impostor :
        List.of(
            new Collation("sv-x-icu", Collation.Provider.ICU, "en-US", true),
            new Collation("en-US-x-icu", Collation.Provider.LIBC, "xx_YY.UTF-8", true))) {
      assertThatThrownBy(() -> oracle.resolver.requireOrder(text.withCollation(impostor)))
          .isInstanceOfSatisfying(
              NotFastException.class, e -> assertThat(e.rewrite()).contains("COLLATE \"C\""));
    }
    Collation turkish = new Collation("tr-x-icu", Collation.Provider.ICU, "en-US", true);
    assertThatThrownBy(() -> call("upper", first.under(turkish)).build().apply(oracle.resolver))
        .isInstanceOf(NotFastException.class);
  }

  @Test
  void aNondeterministicCollationHasNoEquality() {
    oracle.database.execute(
        "CREATE COLLATION folded (provider = icu, locale = 'und-u-ks-level1', deterministic = false)");
    Term folded = first.under(oracle.collation("folded"));
    for (String operator : List.of("=", "~~", "strpos")) {
      assertThatThrownBy(() -> call(operator, second, folded).build().apply(oracle.resolver))
          .isInstanceOf(NotFastException.class)
          .hasMessageContaining("folded");
    }
  }

  @Test
  void aColumnsCollationBeatsTheDefaultAndCollateBeatsBoth() {
    Collation swedish = oracle.collation("sv-x-icu");
    Term column = Term.column(0, text.withCollation(swedish));
    Term other = Term.column(1, text.withCollation(oracle.collation("en-US-x-icu")));

    assertThat(call("||", second, column).build().apply(oracle.resolver).type().collation())
        .isEqualTo(swedish);
    assertThat(
            call("||", other, call("lower", second.under(swedish)))
                .build()
                .apply(oracle.resolver)
                .type()
                .collation())
        .isEqualTo(swedish);
    assertThatThrownBy(() -> call("<", column, other).build().apply(oracle.resolver))
        .isInstanceOf(NotFastException.class);
  }

  @Test
  void randomPatternsMatchAsInPostgres() {
    Random random = new Random(Samples.SEED);
    List<String> pieces =
        List.of(
            "a", "a", "b", "A", ".", "[ab]", "[^a]", "[aA]", "*", "+", "?", "{2}", "{0,2}", "|",
            "(a|ab)", "(b*)", "(?:ab)", "(a?.)", "^", "$", "\\W");
    List<List<@Nullable String>> rows =
        Stream.generate(
                () ->
                    Collections.<@Nullable String>singletonList(Samples.word(random, "aabbA\n", 6)))
            .limit(30)
            .toList();
    int compared = 0;
    for (int i = 0; i < 200; i++) {
      Term regex =
          literal(
              random
                  .ints(1 + random.nextInt(6), 0, pieces.size())
                  .mapToObj(pieces::get)
                  .collect(Collectors.joining()));
      for (Term term :
          List.of(
              call("~", first, regex),
              call("regexp_match", first, regex),
              call("regexp_replace", first, regex, literal("<\\&>"), literal("g")),
              call("~~", first, literal(Samples.word(random, "ab%%_", 5))))) {
        try {
          compared += oracle.check(term, List.of(text), rows);
        } catch (NotFastException e) {
          assertThat(e.reason()).containsAnyOf("regular expression", "greedy", "groups");
        }
      }
    }
    assertThat(compared).isGreaterThan(10_000);
  }
}
