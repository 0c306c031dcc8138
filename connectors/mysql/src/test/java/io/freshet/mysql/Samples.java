package io.freshet.mysql;

import io.freshet.testing.MysqlDatabase;
import io.freshet.testing.MysqlServer.Flavor;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Columns of every type, each with values that are easily got wrong. */
public final class Samples {
  /** A column's type, and SQL for its values. */
  public record Sample(String type, List<String> values) {}

  private static final String COMMON =
      """
      tinyint(1) | -128 | 127 | 2
      tinyint unsigned | 255
      smallint | -32768
      year | 0 | 1901 | 2155
      smallint unsigned | 65535
      mediumint | -8388608 | -1
      mediumint unsigned | 16777215
      bit(1) | 1 | 0
      int | -2147483648
      int(5) unsigned zerofill | 4294967295 | 7
      bigint | -9223372036854775808
      bigint unsigned | 18446744073709551615 | 0
      bit(11) | 1025
      bit(64) | 18446744073709551615 | 1
      decimal(65,30) | -12345678901234567890123456789012345.000000000000000000000000000001 | 0
      decimal(9,0) unsigned | 999999999
      decimal(4,4) | -0.0001 | 0.5
      float | 1.2345678 | -3.4e38 | 1e-40 | 16777217
      float(7,2) | 12345.67
      double | 0.1 | 1.7976931348623157e308 | 5e-324
      date | '0000-00-00' | '2024-00-15' | '2023-02-31' | '0000-01-01' | '1000-01-01' | '9999-12-31' | '1582-10-10'
      datetime | '0000-00-00 00:00:00' | '2024-05-00 01:02:03' | '9999-12-31 23:59:59'
      datetime(1) | '1969-12-31 23:59:59.9'
      datetime(3) | '0000-00-00 00:00:00' | '2024-02-29 12:00:00.001'
      datetime(6) | '1000-01-01 00:00:00.000001'
      timestamp null | '0000-00-00 00:00:00' | '1970-01-01 00:00:01' | '2038-01-19 03:14:07'
      timestamp(4) null | '0000-00-00 00:00:00' | '2024-10-27 00:30:00.1234'
      time | '-838:59:59' | '838:59:59' | '00:00:00' | '-00:00:01'
      time(2) | '-00:00:00.01' | '-25:00:01.5' | '25:00:01.99'
      time(4) | '-00:00:01.0001'
      time(6) | '-00:00:00.000001' | '100:00:00.999999'
      char(5) | 'a  ' | '' | ' é😀'
      char(100) | 'wide'
      enum('a','b''c','d\\\\e','é') | 'b''c' | 'é' | 'd\\\\e' | 'none'
      varchar(10) collate utf8mb4_bin | 'a  ' | 'a\\0b'
      set('x','y','z') | 'z,x' | ''
      enum('😀','b') | '😀'
      enum('é','ü') character set latin1 | 'ü'
      varchar(300) character set latin1 | X'80819DE9FF'
      point | ST_GeomFromText('POINT(1 2)')
      char(4) character set ucs2 | 'é中 '
      char(4) character set utf16 | '😀a'
      varchar(4) character set utf16le | '😀a'
      char(4) character set utf32 | '😀 a '
      varchar(9) character set utf8mb3 | 'é中'
      varchar(9) character set cp1251 | 'Жук' | X'98'
      varchar(9) character set swe7 | X'5B7B'
      varchar(9) character set sjis | '日本ｱ' | X'815F5C'
      varchar(9) character set ujis | '日本ｱ' | X'8FB0A1'
      varchar(9) character set gbk | '中a文'
      varchar(9) character set big5 | '中文'
      varchar(9) character set euckr | '한글'
      tinytext | 'tiny'
      text character set latin1 | 'é'
      text | REPEAT('é', 300)
      mediumtext | REPEAT('x', 70000)
      longtext | ''
      binary(4) | X'6100' | X'00000000' | 'a '
      varbinary(300) | X'00FF00'
      tinyblob | X'FF'
      blob | X''
      longblob | X'C328'
      geometry | ST_GeomFromText('LINESTRING(0 0,1 1)')
      json | '{"b": [1, -2.5, null, true], "a": "é\\\\n\\\\u0001\\\\"/😀", "aa": {}}' | 'null' | '[]' | '"s"' | '[1e15, 1e14, 1e16, 1e-4, 1e-5, 1.5e-7,1e-15, 1e-16, 1.0, -0.0, 2e23, 1.2345678901234567e15, 1.2345678901234567e16, 1.2345678901234567e-5, 1e300, 18446744073709551615, -9223372036854775808, 65535, 4294967295]' | JSON_ARRAY(1.50, -0.001, DATE '2024-01-02', TIME '-25:00:01.5', TIMESTAMP '2024-01-02 03:04:05.6') | JSON_OBJECT('k', REPEAT('x', 70000), 'n', 70000)
      """;

  private static final Map<Flavor, String> OWN =
      Map.of(
          Flavor.MYSQL,
          """
          varchar(9) character set gb18030 | '中😀a'
          json | JSON_ARRAY(X'CAFE', CAST(REPEAT('a', 100) AS BINARY))
          """,
          Flavor.MARIADB,
          """
          uuid | '123e4567-e89b-12d3-a456-426655440000' | '00000000-0000-0000-0000-000000000000' | '018f3c1a-7b2c-7def-8123-456789abcd00'
          inet6 | '::' | '2001:db8::ff00:42:0' | '::ffff:1.2.3.4' | '::1.2.3.4' | '1:0:2:3:4:5:6:7' | '1:0:0:2:0:0:0:3' | '::1' | '1::'
          inet4 | '10.0.0.0'
          text compressed | REPEAT('ab', 500) | 'short' | ''
          varchar(255) compressed character set latin1 | REPEAT('é', 200) | 'a'
          """);

  private Samples() {}

  public static List<Sample> of(Flavor flavor) {
    return (COMMON + OWN.get(flavor))
        .lines()
        .map(line -> List.of(line.split(" \\| ", -1)))
        .map(parts -> new Sample(parts.get(0), parts.subList(1, parts.size())))
        .toList();
  }

  /** Creates the table {@code samples}, with the key {@code id} and a column for each sample. */
  public static void create(MysqlDatabase database) {
    List<Sample> samples = of(database.server().flavor());
    database.execute(
        IntStream.range(0, samples.size())
            .mapToObj(i -> "c" + i + " " + samples.get(i).type())
            .collect(Collectors.joining(", ", "CREATE TABLE samples (id int PRIMARY KEY, ", ")")));
  }

  /** Statements that insert every sample, and a row of NULLs, under a lax SQL mode. */
  public static String inserts(Flavor flavor) {
    List<Sample> samples = of(flavor);
    int rows = samples.stream().mapToInt(sample -> sample.values().size()).max().orElseThrow() + 1;
    return IntStream.range(0, rows)
        .mapToObj(
            id ->
                samples.stream()
                    .map(sample -> id < sample.values().size() ? sample.values().get(id) : "NULL")
                    .collect(
                        Collectors.joining(", ", "INSERT INTO samples VALUES (" + id + ", ", ")")))
        .collect(Collectors.joining("; ", "SET sql_mode = 'ALLOW_INVALID_DATES'; ", ""));
  }
}
