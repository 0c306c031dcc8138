package io.freshet.sql.mysql;

import static java.util.Objects.requireNonNull;

import io.freshet.core.value.Collation;
import io.freshet.core.value.Type;
import io.freshet.sql.function.NotFastException;
import io.freshet.sql.function.mysql.MysqlTypes;
import io.freshet.sql.function.mysql.MysqlTypes.Family;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Field;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Derives the collations of text, and gathers the weights of those that one view compares by. */
final class Collations {
  /** How firmly text holds on to its collation, the firmest first. */
  enum Derivation {
    /** By COLLATE. */
    EXPLICIT,
    /** As a column does. */
    IMPLICIT,
    /** As a literal does. */
    COERCIBLE
  }

  /** The name of the type of computed text, whose modifier is its derivation. */
  private static final String COMPUTED = "string";

  /** Each holds all characters of those before it. */
  private static final List<String> CHARSETS = List.of("ascii", "latin1", "utf8mb3", "utf8mb4");

  private final Session session;
  private final Supplier<String> connection;
  private final Map<String, String> weights;

  /**
   * @param connection the collation of literals
   * @param weights gets those of each collation that is needed, by its name
   */
  Collations(Session session, Supplier<String> connection, Map<String, String> weights) {
    this.session = session;
    this.connection = connection;
    this.weights = weights;
  }

  static Type text(String collation, Derivation derivation) {
    return MysqlTypes.of(Type.Kind.TEXT, COMPUTED, List.of(Derivation.values()).indexOf(derivation))
        .withCollation(new Collation(collation, Collation.Provider.BINARY, collation, false));
  }

  /** The type of a literal, and of a number or a date as text. */
  Type literal() {
    return text(connection.get(), Derivation.COERCIBLE);
  }

  static String name(Type text) {
    return requireNonNull(text.collation()).name();
  }

  static Derivation derivation(Type text) {
    return text.name().equals(COMPUTED)
        ? Derivation.values()[text.modifiers().get(0)]
        : Derivation.IMPLICIT;
  }

  /** The collation that a character set gets where none is named. */
  String defaultOf(String charset) {
    requireKnown(MysqlTypes.charset(charset));
    return session.ask("COLLATION(CAST('' AS CHAR CHARACTER SET " + charset + "))");
  }

  static void requireKnown(String charset) {
    if (!CHARSETS.contains(charset)) {
      throw new NotFastException(
          "text in the character set " + charset, "write CONVERT(... USING utf8mb4)");
    }
  }

  /** Makes sure that the view's program can compare text of this type. */
  void require(Type text) {
    weights.computeIfAbsent(name(text), name -> new CollationLearner(session, name).weights());
  }

  String caseMap(String function, Type text) {
    return new CollationLearner(session, name(text)).caseMap(function);
  }

  /** The type in which an operation takes values, of which only those that are text have a say. */
  Type common(List<Expression> values) {
    List<Expression> texts =
        values.stream().filter(value -> MysqlTypes.family(value) == Family.TEXT).toList();
    Comparator<Type> strength =
        Comparator.comparing(Collations::derivation)
            .reversed()
            .thenComparing(type -> CHARSETS.indexOf(MysqlTypes.charset(type)))
            .thenComparing(type -> name(type).endsWith("_bin"));
    Type winner = texts.stream().map(Expression::type).max(strength).orElseGet(this::literal);
    for (Expression text : texts) {
      Type type = text.type();
      if (!name(type).equals(name(winner))
          && (strength.compare(type, winner) == 0 || !givesWay(text, winner))) {
        throw new NotFastException(
            "mixing the collations " + name(winner) + " and " + name(type),
            "choose one with COLLATE");
      }
    }
    return text(name(winner), derivation(winner));
  }

  /** Text that a subquery has computed may be a column by now, if the source has stored it. */
  private static boolean givesWay(Expression loser, Type winner) {
    String charset = MysqlTypes.charset(loser.type());
    requireKnown(charset);
    requireKnown(MysqlTypes.charset(winner));
    boolean held = CHARSETS.indexOf(charset) <= CHARSETS.indexOf(MysqlTypes.charset(winner));
    if (derivation(loser.type()) != Derivation.COERCIBLE) {
      return held;
    }
    return !readsComputedText(loser) || (held && !name(loser.type()).endsWith("_bin"));
  }

  private static boolean readsComputedText(Expression value) {
    return MysqlTypes.family(value) == Family.TEXT
        && (value instanceof Call call
            ? call.arguments().stream().anyMatch(Collations::readsComputedText)
            : value instanceof Field);
  }
}
