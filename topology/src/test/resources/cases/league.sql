-- Everyday aggregates, joins, subqueries and rankings, under the changes that are hard for them.
CREATE TABLE clubs (id int PRIMARY KEY, name text NOT NULL, region text, parent int);
CREATE TABLE players (id bigint PRIMARY KEY, club int, role text, wage numeric(9, 2), joined date NOT NULL);
CREATE TABLE goals (player bigint, minute smallint, foot text);
INSERT INTO clubs SELECT n, 'club ' || n, (ARRAY['coast', NULL, 'hills'])[1 + n % 3], NULLIF(n / 4, 0) FROM generate_series(1, 11) n;
INSERT INTO players SELECT n, NULLIF(n * 4 % 9, 0), (ARRAY['back', 'wing', 'keeper', 'wing'])[1 + n % 4],
  NULLIF(n * 23 % 19, 0) * 0.5, date '2021-06-01' + n * 11 FROM generate_series(1, 48) n;
INSERT INTO goals SELECT n * 5 % 42, 15 * (n % 6), (ARRAY['left', 'right'])[1 + n % 2] FROM generate_series(1, 110) n;
-- views
CREATE MATERIALIZED VIEW wage_range AS
  SELECT role, min(wage), max(wage), avg(wage), min(joined) AS founder, stddev(wage), var_pop(wage::float8),
  count(DISTINCT club) AS clubs, sum(DISTINCT wage), bool_and(wage < 9), bool_or(club = 3) FROM players GROUP BY role;
CREATE MATERIALIZED VIEW whole_league AS SELECT max(role), min(wage), avg(club) FROM players;
CREATE MATERIALIZED VIEW payroll AS
  SELECT club, sum(wage) FILTER (WHERE role = 'wing') AS wings, count(*) FILTER (WHERE wage IS NULL) AS unpaid
  FROM players GROUP BY club HAVING max(wage) > 7 AND count(*) > 2;
CREATE MATERIALIZED VIEW share_of_wings AS
  SELECT club, round(wings / NULLIF(whole, 0), 4) AS share FROM payroll, (SELECT sum(wings) AS whole FROM payroll) w;
CREATE MATERIALIZED VIEW scorers_by_tally AS
  SELECT tally, count(*) FROM (SELECT count(*) AS tally FROM goals GROUP BY player) t GROUP BY tally;
CREATE MATERIALIZED VIEW timelines AS
  SELECT player, array_agg(minute ORDER BY minute DESC), string_agg(foot, '+' ORDER BY foot),
  length(string_agg(foot, '')) AS letters, jsonb_object_agg(coalesce(minute, -1), true),
  count(DISTINCT (minute, foot)) AS kinds FROM goals GROUP BY player;
CREATE MATERIALIZED VIEW counted_rows AS
  SELECT count(DISTINCT (club, role)) AS a, count(DISTINCT ROW(wage / 2, 'x'::text, joined > '2022-01-01')) AS b FROM players;
CREATE MATERIALIZED VIEW filled_roles AS SELECT DISTINCT club, role FROM players;
CREATE MATERIALIZED VIEW goals_by_region AS
  SELECT region, foot, sum(minute * wage) FROM goals, clubs, players
  WHERE players.id = player AND clubs.id = club AND role <> 'keeper' GROUP BY 1, 2;
CREATE MATERIALIZED VIEW every_club AS
  SELECT c.name, p.id, g.minute FROM clubs c LEFT JOIN players p ON p.club = c.id AND p.wage > c.id AND
  c.region IS NOT NULL LEFT JOIN goals g ON g.player = p.id;
CREATE MATERIALIZED VIEW every_player AS SELECT region, role FROM clubs RIGHT JOIN players ON club = clubs.id;
CREATE MATERIALIZED VIEW everyone AS SELECT role, foot FROM goals FULL JOIN players ON id = player;
CREATE MATERIALIZED VIEW empty_clubs AS
  SELECT name FROM clubs c LEFT JOIN players p ON p.club = c.id WHERE p.joined IS NULL;
CREATE MATERIALIZED VIEW neighbours AS
  SELECT a.name, b.name AS other FROM clubs a JOIN clubs b ON a.region IS NOT DISTINCT FROM b.region AND a.parent = b.parent;
CREATE MATERIALIZED VIEW wage_equals_minute AS SELECT id, foot FROM players JOIN goals ON wage * 10 = minute;
CREATE MATERIALIZED VIEW wage_bands AS
  SELECT c.id, count(*) FROM clubs c JOIN players ON wage > c.id - 1 AND wage <= c.id + 1 GROUP BY 1;
CREATE MATERIALIZED VIEW scorers AS
  SELECT id FROM players p WHERE role = 'keeper' OR EXISTS (SELECT FROM goals WHERE player = p.id AND minute > wage);
CREATE MATERIALIZED VIEW not_hiring AS SELECT name FROM clubs WHERE id NOT IN (SELECT club FROM players);
CREATE MATERIALIZED VIEW best_paid AS
  SELECT id FROM players p WHERE wage = (SELECT max(wage) FROM players WHERE club = p.club) AND wage >
  (SELECT avg(wage) FROM players) AND id IN (SELECT player FROM goals);
CREATE MATERIALIZED VIEW set_operations AS
  SELECT 1 AS kind, * FROM (SELECT parent FROM clubs EXCEPT SELECT club FROM players) a UNION ALL
  SELECT 2, * FROM (SELECT player FROM goals INTERSECT ALL SELECT club FROM players) b;
CREATE MATERIALIZED VIEW lines_of_play AS
  SELECT line, count(id) FROM (VALUES ('back', 'rear'), ('keeper', 'rear'), ('coach', 'bench')) v (role, line)
  LEFT JOIN players USING (role) GROUP BY line;
CREATE MATERIALIZED VIEW top_earners AS SELECT id, wage FROM players ORDER BY wage DESC, id OFFSET 1 LIMIT 6;
CREATE MATERIALIZED VIEW latest_minutes AS SELECT minute FROM goals ORDER BY minute DESC NULLS LAST LIMIT 5;
CREATE MATERIALIZED VIEW newest_signing AS
  SELECT DISTINCT ON (club) club, id FROM players ORDER BY club, joined DESC, id;
CREATE MATERIALIZED VIEW podium AS
  SELECT * FROM (SELECT id, row_number() OVER (PARTITION BY club ORDER BY wage, id) AS n FROM players) p WHERE n < 4;
CREATE MATERIALIZED VIEW standings AS
  SELECT id, rank() OVER by_wage, dense_rank() OVER by_wage, sum(wage) OVER by_wage, lag(role, 2, '-') OVER by_id,
  min(wage) OVER (by_id ROWS 3 PRECEDING) FROM players
  WINDOW by_wage AS (PARTITION BY role ORDER BY wage DESC), by_id AS (PARTITION BY club ORDER BY id);
CREATE MATERIALIZED VIEW leaderboard AS
  SELECT player, rank() OVER most, dense_rank() OVER most FROM goals GROUP BY player
  WINDOW most AS (ORDER BY sum(minute) DESC) ORDER BY sum(minute) DESC, player DESC LIMIT 7 OFFSET 2;
CREATE MATERIALIZED VIEW leaders_by_place AS
  SELECT id, dense_rank() OVER (ORDER BY wage) AS place FROM players ORDER BY place, id DESC LIMIT 4;
CREATE MATERIALIZED VIEW last_places AS
  SELECT id, rank() OVER (ORDER BY wage) AS place FROM players ORDER BY place DESC, id LIMIT 4;
CREATE MATERIALIZED VIEW above_the_mean AS
  WITH wages AS (SELECT avg(wage) AS mean, max(joined) AS latest, min(role) AS least FROM players)
  SELECT id, NULL AS gap FROM players, wages WHERE wage > mean * 1.1 UNION ALL
  SELECT id, latest - joined FROM wages, players WHERE latest > joined AND role > least AND wage <> mean UNION ALL
  SELECT id, 0 FROM wages JOIN clubs ON mean >= id;
-- step: a club, its players and their goals come in one transaction
INSERT INTO goals VALUES (90, 93, 'head'), (90, 93, 'head'), (91, NULL, NULL);
INSERT INTO players VALUES (90, 30, 'wing', 500, '2025-01-01'), (91, 30, 'wing', 500, '2025-01-01');
INSERT INTO clubs VALUES (30, 'newcomers', 'isles', 30);
-- step: the highest wage is still paid once
DELETE FROM players WHERE id = 91;
DELETE FROM goals WHERE ctid = (SELECT max(ctid) FROM goals WHERE player = 90);
-- step: and then no more, while one club gets its first player and another loses its last
DELETE FROM players WHERE id = 90 OR club = 2;
INSERT INTO players VALUES (92, 10, 'back', 0.01, '2020-01-01');
-- while down: no key is NULL, and keys change on both sides
DELETE FROM players WHERE club IS NULL;
UPDATE clubs SET id = -id, region = 'hills' WHERE id BETWEEN 3 AND 5;
UPDATE players SET club = -club WHERE club BETWEEN 4 AND 6;
-- step: keys turn NULL
UPDATE players SET club = NULL, role = NULL WHERE id % 7 = 0;
-- step: the table in the middle empties
TRUNCATE players;
-- step: and has one row
INSERT INTO players VALUES (5, 1, 'wing', 1.5, '2024-02-29');
