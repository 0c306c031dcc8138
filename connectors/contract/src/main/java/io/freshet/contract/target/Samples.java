package io.freshet.contract.target;

import io.freshet.core.text.DateTimes;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Dialect;
import io.freshet.core.value.Type;
import io.freshet.core.value.Type.Kind;
import java.util.Arrays;
import java.util.List;

/** Edge values of every type. Those that some target cannot hold are in samples of their own. */
final class Samples {
  /** Values of one type. */
  record Sample(String name, Type type, List<Object> values) {}

  private static final long HOUR = DateTimes.HOUR;

  private Samples() {}

  static List<Sample> all() {
    Type money = Type.NUMERIC.withModifiers(List.of(12, 2));
    return List.of(
        parsed("boolean", Type.BOOLEAN, "t", "f"),
        parsed("smallint", Type.SMALLINT, "-32768", "32767"),
        parsed("integer", Type.INTEGER, "-2147483648", "2147483647"),
        parsed("bigint", Type.BIGINT, "-9223372036854775808", "9223372036854775807"),
        parsed("decimal", money, "0.00", "-9999999999.99", "0.10", "5.00"),
        parsed(
            "wide fraction",
            Type.NUMERIC.withModifiers(List.of(30, 30)),
            "0." + "9".repeat(30),
            "-0." + "0".repeat(29) + "1"),
        parsed(
            "wide decimal",
            Type.NUMERIC.withModifiers(List.of(38, 10)),
            "9999999999999999999999999999.9999999999",
            "-0.0000000001",
            "7.0000000000"),
        parsed(
            "numeric",
            Type.NUMERIC,
            "0",
            "0.000",
            "1.5",
            "1.50",
            "100",
            "3.3333333333333333",
            "-0.000033333333333333333333",
            "12345678901234"),
        parsed(
            "large numeric",
            Type.NUMERIC,
            "9223372036854775808",
            "-99999999999999999999999999999999999"),
        parsed("huge numeric", Type.NUMERIC, "1" + "0".repeat(70) + ".5"),
        parsed("numeric nan", Type.NUMERIC, "NaN", "Infinity", "-Infinity"),
        parsed("decimal nan", money, "NaN"),
        parsed(
            "real", Type.REAL, "0", "-0", "0.1", "3.4028235e38", "1e-45", "16777216", "1.2345678"),
        parsed(
            "double",
            Type.DOUBLE,
            "0",
            "-0",
            "0.1",
            "1.7976931348623157e308",
            "5e-324",
            "0.30000000000000004",
            "2",
            "1e23"),
        parsed("float nan", Type.DOUBLE, "NaN", "Infinity", "-Infinity"),
        parsed("text", Type.TEXT, "", " ", "a'b\"c\\d?#%s", "é😀\n\t", "007", "NULL"),
        parsed("varchar", Type.VARCHAR.withModifiers(List.of(3)), "😀😀😀", "a  ", "a", "A", ""),
        parsed("char", Type.CHAR.withModifiers(List.of(3)), "a  ", "   "),
        parsed("bytes", Type.BYTES, "\\x", "\\x00ff275c80"),
        parsed("date", Type.DATE, "0001-01-01", "1582-10-10", "2024-02-29", "9999-12-31"),
        parsed("far date", Type.DATE, "4713-01-01 BC", "5874897-12-31", "infinity", "-infinity"),
        parsed("time", Type.TIME, "00:00:00", "23:59:59.999999", "24:00:00"),
        parsed(
            "timestamp",
            Type.TIMESTAMP,
            "0001-01-01 00:00:00",
            "1969-12-31 23:59:59.999999",
            "9999-12-31 23:59:59.999999"),
        parsed(
            "timestamptz",
            Type.TIMESTAMPTZ,
            "0001-01-01 00:00:00+00",
            "2024-03-10 02:30:00.000001-08",
            "9999-12-31 23:59:59.999999+00"),
        parsed(
            "far timestamp",
            Type.TIMESTAMPTZ,
            "0044-03-15 12:00:00+00 BC",
            "200000-01-01 00:00:00.000001+00",
            "infinity",
            "-infinity"),
        parsed("last timestamp", Type.TIMESTAMP, "294276-12-31 23:59:59.999999"),
        parsed(
            "interval",
            Type.INTERVAL,
            "00:00:00",
            "1 year 2 mons -3 days +100:05:06.000007",
            "-14 mons 30 days -00:00:00.5",
            "1 mon",
            "30 days"),
        parsed(
            "uuid",
            Type.UUID,
            "00000000-0000-0000-0000-000000000000",
            "ffffffff-ffff-ffff-ffff-fffffffffffe"),
        parsed(
            "json", Type.JSON, "{\"b\": 1.10,  \"b\":[1e999, \"\\ud83d\\ude00\"]}", "null", " 5 "),
        parsed("jsonb", Type.JSONB, "{\"a\": 0.12345678901234567890120}", "\"x\""),
        parsed(
            "enum",
            new Type(Kind.ENUM, "mood", List.of(), null, List.of("ok", "OK"), null, false),
            "ok",
            "OK"),
        parsed("opaque", Type.of(Kind.OPAQUE, "inet"), "10.0.0.1/8"),
        parsed("integers", Type.arrayOf(Type.INTEGER), "{}", "{1,NULL,-3}"),
        parsed("texts", Type.arrayOf(Type.TEXT), "{\"\",\"NULL\",NULL,\"a,b\",\"\\\"\\\\\",é😀}"),
        parsed("numerics", Type.arrayOf(Type.NUMERIC), "{1.50,NaN,0.000}"),
        parsed("doubles", Type.arrayOf(Type.DOUBLE), "{-0,NaN,1e+300}"),
        parsed("booleans", Type.arrayOf(Type.BOOLEAN), "{t,f}"),
        parsed(
            "timestamps",
            Type.arrayOf(Type.TIMESTAMPTZ),
            "{\"2024-01-01 00:00:00.5+00\",infinity,NULL}"),
        parsed("matrix", Type.arrayOf(Type.INTEGER), "{{1,2,3},{4,NULL,6}}"),
        parsed("shifted array", Type.arrayOf(Type.INTEGER), "[0:1]={1,2}"),
        parsed("mysql tinyint", mysql(Kind.SMALLINT, "tinyint"), "-128", "127"),
        parsed("mysql unsigned", mysql(Kind.BIGINT, "int unsigned"), "0", "4294967295"),
        parsed(
            "mysql big unsigned",
            mysql(Kind.NUMERIC, "bigint unsigned"),
            "0",
            "18446744073709551615",
            "18446744073709551614"),
        parsed("mysql bit", mysql(Kind.BIGINT, "bit", 9), "0", "511"),
        parsed("mysql bits", mysql(Kind.NUMERIC, "bit", 64), "1", "18446744073709551615"),
        parsed("mysql year", mysql(Kind.SMALLINT, "year"), "0", "1901", "2155"),
        parsed(
            "mysql decimal",
            mysql(Kind.NUMERIC, "decimal", 65, 2),
            "1.50",
            "-12345678901234567890.00"),
        parsed("mysql char", mysql(Kind.VARCHAR, "char", 2), "", "a", "A"),
        parsed("mysql nul", mysql(Kind.VARCHAR, "varchar", 5), "a\0b"),
        parsed("mysql text", mysql(Kind.TEXT, "mediumtext"), "é "),
        parsed("mysql binary", mysql(Kind.BYTES, "binary", 2), "\\x0000", "\\x2000"),
        parsed(
            "mysql point",
            mysql(Kind.BYTES, "point"),
            "\\x000000000101000000000000000000f03f0000000000000040"),
        parsed(
            "mysql enum",
            new Type(
                Kind.ENUM,
                "enum",
                List.of(),
                null,
                List.of("2", "it's", "1"),
                null,
                true,
                Dialect.MYSQL),
            "1",
            "it's"),
        parsed(
            "mysql set",
            new Type(
                Kind.TEXT, "set", List.of(), null, List.of("a", "b"), null, true, Dialect.MYSQL),
            "",
            "a,b"),
        parsed(
            "mysql json",
            mysql(Kind.JSON, "json"),
            "{\"a\": [1, 2.5, 1.50], \"bb\": \"1.0\"}",
            "null"),
        parsed(
            "mysql datetime",
            mysql(Kind.TIMESTAMP, "datetime", 3),
            "1000-01-01 00:00:00",
            "9999-12-31 23:59:59.999"),
        parsed(
            "mysql timestamp",
            mysql(Kind.TIMESTAMPTZ, "timestamp"),
            "1970-01-01 00:00:01+00",
            "2038-01-19 03:14:07+00"),
        new Sample(
            "mysql time",
            mysql(Kind.TIME, "time", 6),
            List.of(-838 * HOUR, -1L, 0L, 100 * HOUR + 1)),
        new Sample(
            "mysql zero date", mysql(Kind.DATE, "date"), List.of("0000-00-00", "2024-02-30")),
        new Sample(
            "mysql zero datetime",
            mysql(Kind.TIMESTAMP, "datetime", 2),
            List.of("0000-00-00 00:00:00.00")));
  }

  private static Sample parsed(String name, Type type, String... texts) {
    Type reading =
        new Type(type.kind(), type.name(), List.of(), type.element(), List.of(), null, true);
    return new Sample(
        name, type, Arrays.stream(texts).map(text -> ValueText.parse(text, reading)).toList());
  }

  private static Type mysql(Kind kind, String name, Integer... modifiers) {
    return new Type(kind, name, List.of(modifiers), null, List.of(), null, true, Dialect.MYSQL);
  }
}
