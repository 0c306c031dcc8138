-- Functions and casts on their way through the parser, the plan and the operators.
CREATE TABLE readings (id int PRIMARY KEY, whole int, exact numeric(10, 4), rough float8, note text, unit char(4),
  day date, wall timestamp, instant timestamptz, extra jsonb, labels varchar[]);
INSERT INTO readings VALUES
  (1, 11, 0.5, 4.5, '<b>Dew</b> point', 'mm', '2023-05-31', '2020-12-31 18:45:07.25', '2023-10-29 01:15Z', '{"probe": {"depth": "12"}, "by": "ida"}', '{wet,cold}'),
  (2, -11, -1.5, -0.5, ' 9_% ', 'mm  ', '1900-02-28', '1960-01-03 00:00', '2023-03-26 00:59:59Z', '{"by": null}', '{}');
INSERT INTO readings (id) VALUES (3);
-- views
CREATE MATERIALIZED VIEW numbers AS
  SELECT id, whole / 4 AS a, whole % 4 AS b, exact / 3 AS c, exact * whole * rough AS d, round(exact) AS e, round(rough) AS f,
  exact::smallint AS g, rough::bigint AS h, floor(exact) AS i, trunc(exact, 2) AS j, exact::numeric(6, 1) AS k,
  least(whole, exact) AS l, coalesce(exact, whole, -1) AS m, CASE whole WHEN 0 THEN NULL ELSE 7 / whole END AS n FROM readings;
CREATE MATERIALIZED VIEW texts AS
  SELECT id, upper(note) AS a, char_length(note) AS b, btrim(note) AS c, substr(note, -1, 5) AS d, whole || note AS e,
  concat_ws('/', note, exact, day) AS f, split_part(note, '>', 2) AS g, right(note, -3) AS h, md5(note) AS i,
  note LIKE '%\_\% ' AS j, note ILIKE '%DEW%' AS k, note ~ '\d' AS l, rough::text || (whole < 0)::text AS m FROM readings;
CREATE MATERIALIZED VIEW shortest_matches AS
  SELECT id, regexp_replace(note, '<.*?>', '', 'g') AS a, substring(note FROM '>(.+?)<') AS b,
  regexp_replace(note, '.*?', '-', 'g') AS c, regexp_split_to_array(note, '[a-z]{1,3}?') AS d FROM readings;
CREATE MATERIALIZED VIEW times AS
  SELECT id, day - 365 AS a, day - interval '3 months' AS b, day - wall::date AS c, extract(isodow FROM day) AS d,
  extract(epoch FROM instant) AS e, date_trunc('week', wall) AS f, to_char(wall, 'Mon FMDD, HH12:MI') AS g,
  instant AT TIME ZONE 'Europe/Lisbon' AS h, instant - wall AS i FROM readings WHERE day < '2030-01-01' OR id = '3';
CREATE MATERIALIZED VIEW spans AS
  SELECT id, (exact || ' hours')::interval AS a, (exact / 7 || ' days')::interval AS b, (whole || ' milliseconds')::interval AS c,
  (rough / 3 || ' minute')::interval AS d, make_interval(mins => whole, days => id) AS e, make_interval(1, secs => rough) AS f
  FROM readings;
CREATE MATERIALIZED VIEW by_unit AS SELECT count(*), sum((extra #>> '{probe,depth}')::int) FROM readings WHERE unit <> 'cm' GROUP BY unit;
CREATE MATERIALIZED VIEW by_label AS
  SELECT label, extra ->> 'by' AS author, 'wet' = ANY (labels) AS wet, labels[2] AS second, count(*)
  FROM readings, unnest(labels) label GROUP BY 1, 2, 3, 4;
-- step: odd values
INSERT INTO readings VALUES (4, 0, 0.0001, 0.1, 'Ünï 🌧 <雨><', 'inch', '0004-02-29', '2027-01-01', '1969-12-31 23:59:59.999999Z',
  '{"probe": {"depth": 3}}', '{NULL,wet,wet}');
-- while down: values change
UPDATE readings SET whole = whole * 9, exact = exact / 7, day = day + 1, labels = labels || '{dry}' WHERE id <> 4;
-- step: rows leave
DELETE FROM readings WHERE id < 3;
