-- Counts and sums that are taken by join key before the join.
CREATE TABLE kinds (id int PRIMARY KEY, family text);
CREATE TABLE goods (id int PRIMARY KEY, kind int, label text, least int);
CREATE TABLE sold (id bigint PRIMARY KEY, good int, shop text, units int, big bigint, price numeric,
                   exact numeric(8, 2), paid boolean);
INSERT INTO kinds VALUES (1, 'food'), (2, 'food'), (3, NULL);
INSERT INTO goods VALUES (1, 1, 'tea', 1), (2, 2, 'jam', 3), (3, 3, NULL, 0), (4, NULL, 'tea', 2);
INSERT INTO sold SELECT n, nullif(n % 6, 0), 's' || n % 3, nullif(n % 5, 0), 9223372036854775807 - n,
  round(n / 7.0, n % 4), n / 4.0, nullif(n % 3, 2) = 1 FROM generate_series(1, 60) n;

-- views
CREATE MATERIALIZED VIEW by_label AS
  SELECT label, COUNT(*) AS n, COUNT(units) AS counted, SUM(units) AS units, SUM(big) AS big, SUM(price) AS price
  FROM sold JOIN goods ON good = goods.id GROUP BY label;
CREATE MATERIALIZED VIEW in_all AS
  SELECT COUNT(*) AS n, SUM(exact * 2) AS twice, COUNT(*) FILTER (WHERE paid) AS paid
  FROM goods JOIN sold ON good = goods.id WHERE label = 'jam';
CREATE MATERIALIZED VIEW by_family AS
  SELECT family, upper(shop) AS shop, SUM(exact) FILTER (WHERE paid) AS paid, COUNT(*) AS n
  FROM sold JOIN goods ON good = goods.id JOIN kinds ON kind = kinds.id GROUP BY 1, 2;
CREATE MATERIALIZED VIEW enough AS
  SELECT label, SUM(price) AS price FROM sold JOIN goods ON good = goods.id AND units >= least
  GROUP BY label HAVING COUNT(*) > 2;
CREATE MATERIALIZED VIEW per_sale AS
  SELECT s.id, n, label FROM (SELECT id, good, COUNT(*) AS n FROM sold GROUP BY id, good, shop) s
  JOIN goods ON good = goods.id;
-- Only rows without a good would divide by zero.
CREATE MATERIALIZED VIEW guarded AS
  SELECT label, SUM(100 / (good - 5)) AS share FROM sold JOIN goods ON good = goods.id GROUP BY label;

-- step: rows come, change and move to other goods
INSERT INTO sold VALUES (61, 1, 's9', NULL, NULL, NULL, NULL, NULL), (62, 2, NULL, 7, 1, 0.00001, 1, true);
UPDATE sold SET good = 2, units = units + 1 WHERE id % 10 = 3;
UPDATE sold SET shop = shop || 'x' WHERE id < 40;

-- step: the referenced rows change
UPDATE goods SET label = 'jam', kind = 3 WHERE id = 1;
UPDATE kinds SET family = 'drink' WHERE id = 2;
DELETE FROM goods WHERE id = 3;

-- step: sums that are not numbers
INSERT INTO sold (id, good, units, price) VALUES (70, 1, 9, 'Infinity'), (71, 2, 9, '-Infinity'), (72, 4, 9, 'NaN');

-- while down: they go again, and so does the finest scale
DELETE FROM sold WHERE id > 61;

-- step: nothing matches
DELETE FROM goods;

-- step: one matches again
INSERT INTO goods VALUES (2, 1, 'jam', 0);
