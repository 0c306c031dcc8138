-- SUM and COUNT over a keyed table and over one that holds duplicates.
CREATE TABLE parcels (id bigint PRIMARY KEY, depot text, size smallint DEFAULT 2, grams int,
  cents bigint, fee numeric, litres double precision, fragile boolean DEFAULT false, label text);
ALTER TABLE parcels ALTER label SET STORAGE EXTERNAL;
CREATE TABLE scans (depot varchar(8), parcels int, day date);
INSERT INTO parcels
SELECT n, (ARRAY['north', 'south', '', NULL, 'east'])[1 + n % 5], n % 4, NULLIF(n * 13 % 9, 0), n * 100,
  round(n / 7.0, 2), n * 0.1, n % 3 = 0, 'p' || n
FROM generate_series(1, 150) n;
INSERT INTO scans VALUES ('north', 4, '2025-03-01'), ('north', 4, '2025-03-01'), ('south', NULL, NULL);
-- views
CREATE MATERIALIZED VIEW per_depot AS
  SELECT depot, SUM(grams) AS grams, COUNT(grams) AS weighed, COUNT(*) AS n FROM parcels GROUP BY depot;
CREATE MATERIALIZED VIEW whole AS SELECT SUM(cents) AS cents, SUM(fee) AS fee, COUNT(*) AS n FROM parcels;
CREATE MATERIALIZED VIEW volume AS SELECT size, SUM(litres) AS litres FROM parcels GROUP BY size;
CREATE MATERIALIZED VIEW sizes_of_groups AS SELECT COUNT(*) AS n FROM parcels GROUP BY depot, size;
CREATE MATERIALIZED VIEW kinds AS SELECT depot, fragile FROM parcels GROUP BY 1, 2;
CREATE MATERIALIZED VIEW banded AS
  SELECT grams / 3 AS band, SUM(fee * 3 - 1) + COUNT(*) AS cost, SUM(CASE WHEN fragile THEN grams END) AS fragile
  FROM parcels WHERE size IN (0, 2, 3) AND NOT (depot = 'east') GROUP BY grams / 3;
CREATE MATERIALIZED VIEW per_label AS SELECT label, COUNT(*) AS n FROM parcels GROUP BY label;
CREATE MATERIALIZED VIEW fees_by_value AS SELECT fee, COUNT(*) AS n FROM parcels GROUP BY fee;
CREATE MATERIALIZED VIEW all_parcels AS SELECT * FROM parcels;
CREATE MATERIALIZED VIEW odd_ones AS SELECT id FROM parcels WHERE grams NOT IN (1, 4) OR depot IS NULL;
CREATE MATERIALIZED VIEW all_scans AS SELECT * FROM scans;
CREATE MATERIALIZED VIEW scanned_depots AS SELECT depot FROM scans;
CREATE MATERIALIZED VIEW western AS SELECT SUM(parcels), COUNT(*) FROM scans WHERE depot = 'west';
-- step: groups of only NULLs and of a zero sum, and NULL where a default exists
INSERT INTO parcels (id, depot, grams) VALUES (201, 'void', NULL), (202, 'even', 8), (203, 'even', -8);
INSERT INTO parcels (id, size, fragile) VALUES (204, NULL, NULL);
-- step: duplicates come, change and go one at a time
INSERT INTO scans SELECT 'west', 1, '2025-03-02' FROM generate_series(1, 4);
UPDATE scans SET parcels = 9 WHERE ctid = (SELECT max(ctid) FROM scans WHERE depot = 'west');
DELETE FROM scans WHERE ctid = (SELECT min(ctid) FROM scans WHERE depot = 'north');
-- step: keys change, and rows change their group
UPDATE parcels SET id = -id, depot = NULLIF('south', depot) WHERE id % 6 = 0;
-- step: sums pass their columns' range, and odd numbers come
INSERT INTO parcels (id, size, grams, cents, fee, litres) VALUES
  (210, 0, 2147483647, 9223372036854775807, 0.123456789, 1e200), (211, 1, 2147483647, 9223372036854775807, 4.5, 'NaN'),
  (212, 2, 1, 1, 4.50, '-Infinity'), (213, 2, 1, 1, 'NaN', 1);
-- step: they go without a trace
DELETE FROM parcels WHERE id >= 210;
-- step: values are stored out of line, and one is larger than a Kafka message
UPDATE parcels SET label = (SELECT string_agg(md5(n::text), '') FROM generate_series(1, 300) n) WHERE id IN (7, 8);
UPDATE parcels SET label = (SELECT string_agg(md5(n::text), '') FROM generate_series(1, 70000) n) WHERE id = 9;
-- while down: their rows change around them
UPDATE parcels SET grams = 77 WHERE id IN (7, 9);
UPDATE parcels SET id = 808 WHERE id = 8;
DELETE FROM scans WHERE depot = 'south';
-- step: a transaction takes part of itself back
BEGIN;
INSERT INTO parcels (id, depot, grams) VALUES (300, 'brief', 1);
SAVEPOINT undone;
UPDATE parcels SET grams = 0;
ROLLBACK TO undone;
DELETE FROM parcels WHERE id = 300;
INSERT INTO parcels (id, depot, grams) VALUES (300, 'again', 2);
UPDATE parcels SET size = size;
COMMIT;
-- step: a truncate between two writes of one transaction
BEGIN;
INSERT INTO parcels (id, depot) VALUES (400, 'lost');
TRUNCATE parcels, scans;
INSERT INTO parcels (id, depot, grams) SELECT n, 'd' || n % 7, n FROM generate_series(1, 2000) n;
COMMIT;
-- step: nothing is left
TRUNCATE parcels;
