-- Comparisons with the clock, wherever they stand. No row is near a bound but those meant to cross one.
CREATE TABLE hosts (id int PRIMARY KEY, since timestamptz);
CREATE TABLE pings (id int PRIMARY KEY, host int, at timestamptz, day date);
INSERT INTO hosts VALUES (1, now() - interval '1 year'), (2, now() + interval '1 year'), (3, NULL);
INSERT INTO pings SELECT i, i % 4, now() - (i * i * 5 - 9) * interval '1 hour' + interval '20 minutes', CURRENT_DATE - i + 2
FROM generate_series(1, 14) i;
INSERT INTO pings VALUES (15, 1, NULL, NULL);
-- views
CREATE MATERIALIZED VIEW last_day AS
  SELECT id FROM pings WHERE at > now() - interval '1 day' AND CURRENT_TIMESTAMP(0) + interval
  '1 hour' >= at;
CREATE MATERIALIZED VIEW by_age AS
  SELECT id, now() - at < interval '1 day' AS a, interval '1 month' <= now() - at AS b, at - now() >
  '0' AS c, CURRENT_DATE - day BETWEEN 1 AND 3 AS d, at + interval '2 days' > now() AS e,
  at::timestamp < LOCALTIMESTAMP AS f FROM pings;
CREATE MATERIALIZED VIEW by_seconds AS
  SELECT id, extract(epoch FROM now() - at) < 86400 AS a, -0.5 >= extract(epoch FROM at - now()) AS b
  FROM pings;
CREATE MATERIALIZED VIEW by_day AS
  SELECT id, day = CURRENT_DATE AS today, day IN (CURRENT_DATE - 1, CURRENT_DATE - 2) AS lately, day
  < now() AS past, extract(year FROM day) <> extract(year FROM now()) AS other_year FROM pings;
CREATE MATERIALIZED VIEW buckets AS
  SELECT CASE WHEN at > now() THEN 'ahead' WHEN at > now() - interval '3 days' THEN 'recent' ELSE
  'old' END AS bucket, count(*) FROM pings GROUP BY 1;
CREATE MATERIALIZED VIEW quiet_hosts AS
  SELECT host, count(*) FILTER (WHERE at > now() - interval '2 days') AS recent FROM pings GROUP BY
  host HAVING max(at) < now() - interval '1 hour' OR min(day) > CURRENT_DATE - 3;
CREATE MATERIALIZED VIEW in_outer_join AS
  SELECT h.id, count(p.id) FROM hosts h LEFT JOIN pings p ON p.host = h.id AND p.at > now() -
  interval '2 days' AND (h.since < now() OR p.id > 5) GROUP BY h.id;
CREATE MATERIALIZED VIEW in_subquery AS
  SELECT id, (SELECT count(*) FROM pings WHERE host = h.id AND at < now() AND h.since < now()) AS n
  FROM hosts h;
CREATE MATERIALIZED VIEW named_bound AS
  WITH bounds AS (SELECT now() - interval '3 days' AS start, 2 AS least) SELECT id FROM pings,
  bounds WHERE at > start AND id >= bounds.least AND at < (SELECT now());
CREATE MATERIALIZED VIEW bound_from_a_table AS
  SELECT id FROM pings WHERE at > now() - (SELECT max(id) * interval '1 day' FROM hosts);
CREATE MATERIALIZED VIEW clock_alone AS
  SELECT id FROM hosts WHERE now() > '2001-01-01' AND NOT CURRENT_DATE < '2001-01-01';
CREATE MATERIALIZED VIEW guarded_operand AS
  SELECT id FROM pings WHERE CASE WHEN host <> 0 THEN day + 6 / host > CURRENT_DATE END;
CREATE MATERIALIZED VIEW calendar AS
  SELECT d::date AS day, count(p.id) FROM generate_series(CURRENT_DATE - 4, CURRENT_DATE, '1 day') d
  LEFT JOIN pings p ON p.day = d::date GROUP BY 1;
CREATE MATERIALIZED VIEW measured_ages AS
  SELECT id, extract(epoch FROM now() - at) / 3600 < 24 AS a, date_part('day', now() - at) <= 2 AS b,
  extract(day FROM now() - at) = 0 AS c, 1 <> floor(date_part('epoch', at - now()) / 86400) + 3 AS d,
  extract(epoch FROM now()) - extract(epoch FROM at) >= 60 * 60 * 24 AS e, (CURRENT_DATE - day) / 3 = 0 AS f,
  extract(epoch FROM now() - at)::int > 86400 AS g, CURRENT_DATE - day <> 2 AS h, CURRENT_DATE - day > 2.5 AS i FROM pings;
CREATE MATERIALIZED VIEW clock_in_a_choice AS
  SELECT p.id, coalesce(since, now()) - at > interval '1 day' AS a, now() BETWEEN at AND coalesce(since, now()) AS b,
  at > CASE WHEN host = 1 THEN now() - interval '9 days' WHEN host = 2 THEN now() END AS c,
  at >= greatest(now() - interval '2 days', since) AS d, least(day, CURRENT_DATE) = day AS e
  FROM pings p LEFT JOIN hosts h ON h.id = host;
CREATE MATERIALIZED VIEW date_among_columns AS
  SELECT id, day > CURRENT_DATE - host * 3 AS a, abs(day - CURRENT_DATE) < 2 AS b, age(day) > interval '5 days' AS c,
  extract(day FROM age(at::timestamp)) = 1 AS d, at > date_trunc('day', now()) - host * interval '1 day' AS e FROM pings;
CREATE MATERIALIZED VIEW date_in_joins AS
  SELECT h.id, count(p.id), (SELECT count(*) FROM pings WHERE day >= CURRENT_DATE - h.id) AS lately FROM hosts h
  LEFT JOIN pings p ON p.day = CURRENT_DATE - h.id GROUP BY h.id HAVING max(p.id) IS NULL OR max(p.day) < CURRENT_DATE - count(*)::int;
CREATE MATERIALIZED VIEW days_back AS
  WITH days AS (SELECT CURRENT_DATE - n AS day FROM generate_series(0, 6) n) SELECT day, count(id) FROM days LEFT JOIN
  pings USING (day) GROUP BY day;
CREATE MATERIALIZED VIEW months_since AS
  SELECT id, month FROM hosts, generate_series(date_trunc('month', since), date_trunc('month', now()), '1 month') month;
-- step: two rows are about to cross bounds
INSERT INTO pings VALUES (20, 2, now() + interval '1 second', CURRENT_DATE), (21, 3, now() - interval '23:59:59', CURRENT_DATE - 1);
SELECT pg_sleep(1.1);
-- while down: rows move
UPDATE pings SET at = at - interval '2 days', day = day - 2 WHERE id < 6;
DELETE FROM hosts WHERE id = 3;
