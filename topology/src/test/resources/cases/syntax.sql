-- Precedence, literals and names are PostgreSQL's wherever another dialect reads them otherwise.
CREATE TABLE items (id int PRIMARY KEY, a int, b int, p boolean, q boolean, s text, doc jsonb, at timestamptz, list int[]);
CREATE TABLE "Order" (value int, year int, "select" int, rows int, count int, date int, "a.b""c*" int, größe int);
INSERT INTO items VALUES (1, 1, 5, true, false, 'abc', '{"k": {"n": 4}, "w": "abc"}', '2024-06-01 23:30Z', '{1,2,3}'),
  (2, 2, 2, false, false, 'a%', '{"w": 1}', '1999-12-31 12:00Z', '{7}'), (3, 3, 1, false, true, ' B ', '{}', NULL, '{}');
INSERT INTO "Order" VALUES (1, 2, 3, 4, 5, 6, 7, 8);
-- views
CREATE MATERIALIZED VIEW arithmetic AS
  SELECT id, -a ^ 2 AS a, 2 ^ a ^ 2 AS b, a - b - 1 AS c, a * -b % 4 AS d, a+-b AS e, 2 * a ^ 2 AS
  f, - a::numeric / 4 AS g, @ b - 10 AS h, a | b & 6 AS i, 1 << a + 1 AS j, ~ a + 1 AS k FROM items;
CREATE MATERIALIZED VIEW concatenation AS
  SELECT id, s || a + b AS a, s || a * b || s AS b, s || 'x' LIKE s || '%' AS c, doc -> 'k' ->> 'n'
  || s AS d, doc ->> 'w' = s AS e, (doc -> 'k' ->> 'n')::int + 1 AS f, doc ? 'w' AND p AS g FROM
  items;
CREATE MATERIALIZED VIEW logic AS
  SELECT id, NOT a = b AS a, p OR q AND NOT p AS b, a = b IS NULL AS c, NOT p IS TRUE AS d, p IS
  DISTINCT FROM a < b AS e, p = a BETWEEN 1 AND b AS f, a BETWEEN 1 AND b AND q AS g, p = a IN (1,
  2) AS h, p = NOT q AS i, a ISNULL AS j, a + b NOTNULL AS k, a IS NULL IS NOT UNKNOWN AS l, a NOT
  BETWEEN SYMMETRIC b + 1 AND 0 AS m, p <> s NOT ILIKE 'A%' AS n, doc IS DISTINCT FROM NULL AS o
  FROM items;
CREATE MATERIALIZED VIEW zones AS
  SELECT id, at AT TIME ZONE 'Asia/Tokyo' + interval '1 hour' AS a, at::date::timestamp AT TIME ZONE
  'UTC' AT TIME ZONE 'Asia/Tokyo' AS b, s || 'b' COLLATE "C" < 'a' AS c FROM items;
CREATE MATERIALIZED VIEW numbers AS
  SELECT -2147483648 AS a, 2147483648 AS b, 9223372036854775808 AS c, 1e3 AS d, .50 AS e, 5. AS f, -
  - 1 AS i, 007 AS j, 1.5E-2 AS k;
CREATE MATERIALIZED VIEW strings AS
  SELECT 'it''s' AS a, E'a\tb\'\x41\303\251\u20AC' AS b, $$a'b$$ AS c, $x$ $$ $x$ AS d,
  U&'d\0061t\+01F600' AS e, U&'!0061!!' UESCAPE '!' AS f, N'ab ' AS g, '100%+ \' AS h, 'one' -- joined
  'two' AS i, /* a /* nested */ comment */ '' AS j;
CREATE MATERIALIZED VIEW typed_literals AS
  SELECT date '2024-02-29' AS a, timestamp(0) with time zone '2024-01-01 10:00:00.6+02' AS b,
  interval '90' minute AS c, interval '1-2' year to month AS d, double precision '1.5' AS e, char
  'abc' AS f, 'abc'::char AS g, 'abcd'::character varying(3) AS h, '{1,2}'::int ARRAY AS i,
  CAST('{{1}}' AS pg_catalog.int8[][]) AS j, '10:00'::time without time zone AS k, ARRAY[]::text[]
  AS l, ARRAY[[1, 2], [3, 4]]::numeric[] AS m;
CREATE MATERIALIZED VIEW keyword_calls AS
  SELECT id, trim(LEADING 'a' FROM s) AS a, trim(FROM s) AS b, trim(s, 'c') AS c, substring(s FOR 2)
  AS d, substring(s, 2) AS e, substring(s FOR 1 FROM 2) AS f, overlay(s PLACING 'x' FROM 2 FOR 1) AS
  g, position('b' IN s || 'b') AS h, extract('year' FROM at) AS i, s LIKE 'a!%' ESCAPE '!' AS j, s
  NOT SIMILAR TO '(a|b)%' AS k, pg_catalog.upper(s) AS l, a OPERATOR(pg_catalog.+) b * 2 AS m,
  left(s, 1) AS n FROM items;
CREATE MATERIALIZED VIEW subscripts AS
  SELECT id, list[2]::text AS a, list[:2] AS b, list[2:] AS c, -list[1] AS d, (list || 9)[a] AS e,
  doc['k']['n'] AS f, a = ANY (list) AS g, a < ALL ('{5,6}') AS h FROM items;
CREATE MATERIALIZED VIEW row_comparisons AS
  SELECT id, (a, b) < (2, 3) AS a, ROW(a, b) >= ROW(2, 2) AS b, (a, s) <> (1, 'abc') AS c, (a, b) IN
  ((1, 5), (2, NULL)) AS d, (a, b) IS NOT NULL AS e, (a, b) IS DISTINCT FROM (2, NULL) AS f, CASE a
  WHEN 1 THEN 'one' WHEN b THEN 'same' END AS g FROM items;
CREATE MATERIALIZED VIEW keywords_as_names AS
  SELECT value, year AS from, "Order"."select", rows over_there, count count, date, "a.b""c*",
  "größe" analyse FROM "Order" WHERE rows >= year OR value IS NULL;
CREATE MATERIALIZED VIEW default_names AS
  SELECT t.int4, t.lower, t."case", t."?column?", t.s, t."array", t.max FROM (SELECT '1'::int,
  lower(s)::varchar, CASE WHEN p THEN 1 END, a + 1, s::text, ARRAY[a], (SELECT max(b) FROM items)
  FROM items) t;
CREATE MATERIALIZED VIEW qualified_names AS
  SELECT public.items.id, ITEMS.A, "Order".* FROM public.items, "Order";
-- step: NULLs
INSERT INTO items (id, a, p) VALUES (4, 2, true), (5, NULL, NULL);
INSERT INTO "Order" DEFAULT VALUES;
