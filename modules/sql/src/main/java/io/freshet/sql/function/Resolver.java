package io.freshet.sql.function;

import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Type;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Literal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Builds typed expressions by PostgreSQL's rules. It inserts casts, gives literals of type {@code
 * UNKNOWN} (strings and NULL) their types, and derives collations. Every method throws {@link
 * NotFastException} for what we cannot reproduce exactly.
 *
 * <p>{@link #call} takes functions by their names in lower case, operators by their PostgreSQL
 * symbols (with one argument if prefix), and this syntax:
 *
 * <pre>
 * a AND b, a OR b, NOT a        "and", "or" (any number of terms), "not"
 * a IS [NOT] NULL               "is null", "is not null"
 * a IS [NOT] TRUE               "is true", "is not true"; likewise "false" and "unknown"
 * a IS [NOT] DISTINCT FROM b    "is distinct from", "is not distinct from"
 * a [NOT] IN (b, c)             "in", "not in" (a, b, c)
 * a [NOT] BETWEEN b AND c       "between", "not between" (a, b, c); each also with " symmetric"
 * a op ANY (b), a op ALL (b)    "= any", "&lt;&gt; all", "~~ any" and so on (a, b), b being an array
 * CASE WHEN c THEN r ELSE e END "case" (c, r, ..., e); without e the count is even
 * COALESCE, NULLIF              "coalesce", "nullif"
 * GREATEST, LEAST               "greatest", "least"
 * a [NOT] LIKE p, ILIKE         "~~", "!~~", "~~*", "!~~*" (a, p)
 * a LIKE p ESCAPE e             "~~" (a, "like_escape" (p, e))
 * a SIMILAR TO p [ESCAPE e]     "~" (a, "similar_to_escape" (p[, e]))
 * EXTRACT(f FROM a)             "extract" (the string f, a)
 * a AT TIME ZONE z              "timezone" (z, a)
 * TRIM(BOTH c FROM a)           "btrim" (a[, c]); LEADING is "ltrim" and TRAILING "rtrim"
 * SUBSTRING(a FROM i FOR n)     "substring" (a, i[, n]); i is 1 if only FOR is given
 * POSITION(b IN a)              "position" (a, b): the string that is searched comes first
 * OVERLAY(a PLACING b FROM i)   "overlay" (a, b, i[, n])
 * ARRAY[a, b]                   "array" (a, b); directly under a cast, use {@link #array}
 * a[i], a[i][j]                 "subscript" (a, i[, j]), of an array or of jsonb
 * a[i:j]                        "slice" (a, i, j); an open end is the least or greatest integer
 * date(a), text(a), int4(a)     by those names
 * a COLLATE c                   {@link #collate}
 * a::t, t 'literal'             {@link #cast}; INTERVAL '3' DAY is a cast to "interval day"
 * CURRENT_DATE, LOCALTIMESTAMP  {@link #cast} of the clock's timestamptz
 * </pre>
 *
 * <p>The caller checks with {@code Catalog.hasUserRoutine} that a name means the built-in function.
 * The result may be a call of another name than was asked for, or no call at all.
 */
public final class Resolver implements Typing {
  private static final Map<String, Type> FUNCTION_CASTS =
      Map.of(
          "date", Type.DATE,
          "text", Type.TEXT,
          "int2", Type.SMALLINT,
          "int4", Type.INTEGER,
          "int8", Type.BIGINT,
          "float4", Type.REAL,
          "float8", Type.DOUBLE,
          "bool", Type.BOOLEAN,
          "timestamptz", Type.TIMESTAMPTZ);

  private final Probes probes;
  private final Coercions coercions;
  private final Predicates predicates;

  /** The columns of a set-returning function, and its arguments in the types that it takes. */
  public record SetCall(List<Expression> arguments, List<Type> columns) {}

  /** Remembers the source's answers, so it serves one round of planning. */
  public Resolver(Catalog catalog) {
    this.probes = new Probes(catalog);
    this.coercions = new Coercions(catalog, probes);
    this.predicates = new Predicates(coercions, this::call);
  }

  /** A function, an operator or a special form. */
  @Override
  public Expression call(String name, List<Expression> arguments) {
    if (arguments.isEmpty()) {
      return name.equals(SpecialForms.ARRAY)
          ? new Literal("{}", Type.UNKNOWN)
          : function(name, arguments);
    }
    Expression first = arguments.get(0);
    List<Expression> rest = arguments.subList(1, arguments.size());
    return switch (name) {
      case Call.AND, Call.OR ->
          Predicates.junction(name, arguments.stream().map(this::condition).toList());
      case Call.NOT -> Call.not(condition(first));
      case Call.IS_NULL, "is unknown" -> isNull(first);
      case "is true", "is false" ->
          predicates.compare(
              Call.IS_NOT_DISTINCT, condition(first), Literal.of(name.equals("is true")));
      case "is not null", "is not unknown", "is not true", "is not false", "not in" ->
          Call.not(call(name.replace("not ", ""), arguments));
      case "is distinct from" -> Call.not(call(Call.IS_NOT_DISTINCT, arguments));
      case "=", "<>", "!=", "<", "<=", ">", ">=", Call.IS_NOT_DISTINCT ->
          predicates.compare(name.replace("!=", "<>"), first, rest.get(0));
      case "between", "not between", "between symmetric", "not between symmetric" ->
          between(name, first, rest.get(0), rest.get(1));
      case Call.IN -> predicates.in(first, rest);
      case Call.CASE -> choice(arguments);
      case Call.COALESCE, "greatest", "least" -> {
        List<Expression> unified = unify(arguments);
        yield coercions.checked(name, unified, unified.get(0).type());
      }
      case SpecialForms.NULLIF -> nullIf(first, rest.get(0));
      case SpecialForms.ARRAY -> {
        List<Expression> unified = unify(arguments);
        yield coercions.checked(name, unified, Type.arrayOf(Types.scalar(unified.get(0).type())));
      }
      case SpecialForms.SUBSCRIPT, SpecialForms.SLICE -> subscript(name, first, rest);
      default -> {
        if (SpecialForms.isQuantified(name) && rest.size() == 1) {
          yield predicates.quantified(name, first, rest.get(0));
        }
        Type target = FUNCTION_CASTS.get(name);
        yield target != null && rest.isEmpty() ? cast(first, target) : function(name, arguments);
      }
    };
  }

  /**
   * An explicit cast. Text keeps its collation, unless the type has one that is not the default.
   */
  @Override
  public Expression cast(Expression value, Type type) {
    Collation own = Types.scalar(type).collation();
    return coercions.convert(
        value,
        own == null || own.equals(probes.defaultCollation())
            ? coercions.collated(type, List.of(value))
            : type);
  }

  /** {@code ARRAY[...]::type}, which casts each element from its own type. */
  public Expression array(List<Expression> elements, Type type) {
    if (elements.isEmpty() || type.element() == null) {
      return cast(call(SpecialForms.ARRAY, elements), type);
    }
    Type result = coercions.collated(type, elements);
    boolean nested = elements.stream().anyMatch(each -> each.type().element() != null);
    Type item = nested ? result : Types.scalar(result);
    return coercions.checked(
        SpecialForms.ARRAY,
        elements.stream().map(each -> coercions.convert(each, item)).toList(),
        result);
  }

  /** {@code value COLLATE collation}. */
  @Override
  public Expression collate(Expression value, Collation collation) {
    Expression text = known(value);
    if (!Types.isString(Types.scalar(text.type()))) {
      throw new NotFastException("COLLATE on type " + text.type().name(), null);
    }
    return new Call(SpecialForms.COLLATE, List.of(text), Types.collated(text.type(), collation));
  }

  /** The expressions in their common type, as UNION and CASE find it. Lone literals become text. */
  @Override
  public List<Expression> unify(List<Expression> expressions) {
    List<Type> types = Types.of(expressions);
    Type common =
        Types.common(types)
            .orElseThrow(
                () ->
                    new NotFastException(
                        "mixing the types " + Types.names(types.stream().distinct().toList()),
                        "cast them to one type"));
    boolean alike = types.stream().allMatch(type -> type.sql().equals(types.get(0).sql()));
    Type type =
        coercions.collated(
            alike && !Types.isUnknown(types.get(0)) ? types.get(0) : common, expressions);
    return expressions.stream().map(each -> coercions.convert(each, type)).toList();
  }

  /** A call of a set-returning function. */
  public SetCall setCall(String name, List<Expression> arguments) {
    SetCall call = resolve(name, arguments, true);
    new Linker(probes).linkSet(name, call.arguments());
    return call;
  }

  /** Refuses a type that we cannot sort as the source does. */
  @Override
  public void requireOrder(Type type) {
    probes.order(type);
  }

  /** The value as a sort key. Strings within jsonb follow the database's collation. */
  @Override
  public Expression sortable(Expression value) {
    Expression key =
        value.type().kind() == Type.Kind.JSONB
                && probes.defaultCollation().provider() != Collation.Provider.BINARY
            ? new Call(
                SpecialForms.COLLATE,
                List.of(value),
                Type.JSONB.withCollation(probes.defaultCollation()))
            : value;
    requireOrder(key.type());
    return key;
  }

  /** Refuses a type whose values we cannot group or join as the source does. */
  @Override
  public void requireEquality(Type type) {
    Types.requireEquality(type);
  }

  @Override
  public List<Expression> identity(Expression column) {
    Type type = column.type();
    if (type.kind() == Type.Kind.JSON) {
      return List.of(cast(column, Type.TEXT));
    }
    requireEquality(type);
    if (!hasSpellings(type)) {
      return List.of(column);
    }
    // A cast to text would drop the trailing blanks, in which equal values of bpchar differ.
    return List.of(
        column,
        type.kind() == Type.Kind.CHAR
            ? call("octet_length", List.of(column))
            : cast(column, Type.TEXT));
  }

  private static boolean hasSpellings(Type type) {
    return switch (type.kind()) {
      case NUMERIC, CHAR -> type.modifiers().isEmpty();
      case REAL, DOUBLE, INTERVAL, JSONB -> true;
      case ARRAY -> hasSpellings(requireNonNull(type.element()));
      default -> false;
    };
  }

  /** Refuses a type whose values we cannot write as JSON as the source does. */
  public void requireJson(Type type) {
    new Linker(probes).json(type, false);
  }

  private Expression function(String name, List<Expression> arguments) {
    SetCall call = resolve(name, arguments, false);
    Call checked = coercions.checked(name, call.arguments(), call.columns().get(0));
    boolean signed =
        name.equals("-") && arguments.size() == 1 && arguments.get(0) instanceof Literal;
    return signed ? coercions.folded(checked) : checked;
  }

  private SetCall resolve(String name, List<Expression> arguments, boolean set) {
    List<Type> given = Types.of(arguments);
    Signature signature =
        Overloads.choose(Functions.TABLE.overloads(name), given)
            .filter(
                chosen -> {
                  FunctionTable.Entry entry = Functions.TABLE.entry(chosen);
                  return set ? entry.set() != null : entry.scalar() != null;
                })
            .orElseThrow(() -> unsupported(name, given));
    List<Type> types = signature.instantiate(given).orElseThrow();
    Collation collation = coercions.collation(types, arguments);
    List<Expression> converted = new ArrayList<>();
    for (int i = 0; i < arguments.size(); i++) {
      converted.add(coercions.argument(arguments.get(i), types.get(i), collation));
    }
    return new SetCall(
        List.copyOf(converted),
        types.stream().skip(given.size()).map(type -> Types.collated(type, collation)).toList());
  }

  private static NotFastException unsupported(String name, List<Type> types) {
    return new NotFastException(
        name.matches("[^\\p{L}_]+")
            ? "the operator " + name + " on " + Types.names(types)
            : "the function " + name + "(" + Types.names(types) + ")",
        null);
  }

  private Expression condition(Expression value) {
    return coercions.convert(value, Type.BOOLEAN);
  }

  private Expression known(Expression value) {
    return Types.isUnknown(value.type()) ? cast(value, Type.TEXT) : value;
  }

  private Expression isNull(Expression value) {
    // A row is also NULL when all its fields are, and we cannot see into its type.
    Type type = value.type();
    if (type.kind() == Type.Kind.OPAQUE && !type.builtIn() && probes.isComposite(type)) {
      throw new NotFastException("IS NULL on the composite type " + type.name(), null);
    }
    return Call.test(Call.IS_NULL, known(value));
  }

  private Expression between(String name, Expression value, Expression low, Expression high) {
    Expression within = within(value, low, high);
    if (name.endsWith("symmetric")) {
      within = Predicates.junction(Call.OR, List.of(within, within(value, high, low)));
    }
    return name.startsWith("not") ? Call.not(within) : within;
  }

  private Expression within(Expression value, Expression low, Expression high) {
    return Predicates.junction(
        Call.AND,
        List.of(predicates.compare(">=", value, low), predicates.compare("<=", value, high)));
  }

  private Expression choice(List<Expression> parts) {
    int branches = parts.size() / 2;
    // ELSE has the first say in the type.
    List<Expression> results = new ArrayList<>();
    results.add(
        parts.size() % 2 == 1 ? parts.get(parts.size() - 1) : new Literal(null, Type.UNKNOWN));
    for (int i = 0; i < branches; i++) {
      results.add(parts.get(2 * i + 1));
    }
    List<Expression> unified = unify(results);
    List<Expression> arguments = new ArrayList<>();
    for (int i = 0; i < branches; i++) {
      arguments.add(condition(parts.get(2 * i)));
      arguments.add(unified.get(i + 1));
    }
    arguments.add(unified.get(0));
    return new Call(Call.CASE, List.copyOf(arguments), unified.get(0).type());
  }

  /** The result has the type in which PostgreSQL's {@code =} takes its left side. */
  private Expression nullIf(Expression value, Expression other) {
    Call equal = predicates.compare(Call.EQUALS, value, other);
    Type own = value.type();
    Type compared = equal.arguments().get(0).type();
    boolean crossType =
        (Types.isInteger(own) && Types.isInteger(compared))
            || Types.isFloat(own)
            || Types.hasDay(own);
    Expression result = crossType ? value : equal.arguments().get(0);
    if (result.type().kind() == Type.Kind.VARCHAR) {
      result = cast(result, Type.TEXT);
    }
    return coercions.checked(
        SpecialForms.NULLIF, List.of(result, equal.arguments().get(1)), result.type());
  }

  private Expression subscript(String name, Expression container, List<Expression> subscripts) {
    Type type = container.type();
    List<Expression> arguments = new ArrayList<>(List.of(container));
    if (type.kind() == Type.Kind.JSONB && name.equals(SpecialForms.SUBSCRIPT)) {
      return call("#>", List.of(container, array(subscripts, Type.arrayOf(Type.TEXT))));
    }
    if (type.element() == null || (name.equals(SpecialForms.SLICE) && subscripts.size() != 2)) {
      throw new NotFastException("this subscript of type " + type.name(), null);
    }
    subscripts.forEach(each -> arguments.add(cast(each, Type.INTEGER)));
    return coercions.checked(
        name, arguments, name.equals(SpecialForms.SLICE) ? type : type.element());
  }
}
