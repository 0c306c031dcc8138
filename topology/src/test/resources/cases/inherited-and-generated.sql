CREATE FUNCTION secret(int) RETURNS int IMMUTABLE RETURN $1 + 1;
CREATE TABLE lines (
  total numeric(8, 1) GENERATED ALWAYS AS (price * amount) VIRTUAL,
  id int PRIMARY KEY,
  label varchar(20) COLLATE "POSIX" GENERATED ALWAYS AS (upper(name) || '!') VIRTUAL,
  name text, price numeric, amount int,
  share int GENERATED ALWAYS AS (100 / amount) VIRTUAL,
  one int GENERATED ALWAYS AS (1) VIRTUAL);
INSERT INTO lines (id, name, price, amount) VALUES (1, 'a', 1.25, 3), (2, 'b', NULL, 1);
CREATE TABLE odd (id int PRIMARY KEY, place oid GENERATED ALWAYS AS (tableoid) VIRTUAL);
INSERT INTO odd VALUES (1), (7);

CREATE TABLE places (id int PRIMARY KEY, name text,
  twice int GENERATED ALWAYS AS (2 * id) VIRTUAL, kept int GENERATED ALWAYS AS (secret(id)) STORED);
CREATE TABLE towns (mayor text, PRIMARY KEY (id),
  twice int GENERATED ALWAYS AS (3 * id) VIRTUAL, kept int GENERATED ALWAYS AS (-id) STORED) INHERITS (places);
CREATE TABLE ports (PRIMARY KEY (id)) INHERITS (places);
CREATE TABLE harbours (PRIMARY KEY (id),
  twice int GENERATED ALWAYS AS (4 * id) VIRTUAL, kept int GENERATED ALWAYS AS (id) STORED) INHERITS (towns, ports);
INSERT INTO places (id, name) VALUES (1, 'heath');
INSERT INTO towns (id, name, mayor) VALUES (1, 'heath', 'x'), (2, 'mill', 'y');
INSERT INTO harbours (id, name) VALUES (3, 'quay');
-- views
CREATE MATERIALIZED VIEW whole AS SELECT * FROM lines WHERE amount <> 0;
CREATE MATERIALIZED VIEW renamed AS SELECT a, b, c FROM lines l (a, b, c);
CREATE MATERIALIZED VIEW by_label AS SELECT label, sum(total) FROM lines GROUP BY label;
CREATE MATERIALIZED VIEW by_key AS SELECT id, total, count(*) FROM lines GROUP BY id;
CREATE MATERIALIZED VIEW padded AS SELECT odd.id, one, total FROM odd LEFT JOIN lines USING (id);
CREATE MATERIALIZED VIEW all_places AS SELECT * FROM places;
CREATE MATERIALIZED VIEW all_towns AS SELECT * FROM towns *;
CREATE MATERIALIZED VIEW counted AS SELECT id, count(*) FROM places GROUP BY id;
CREATE MATERIALIZED VIEW own AS TABLE ONLY places;
CREATE MATERIALIZED VIEW both_ways AS
  SELECT places.id, t.mayor FROM places LEFT JOIN ONLY (public.towns) t USING (id)
  WHERE EXISTS (SELECT FROM ONLY places p WHERE p.id <= places.id);
-- step: changes to what columns are computed from
UPDATE lines SET price = 2.55, name = 'a' WHERE id = 2;
INSERT INTO lines (id, name, price, amount) VALUES (7, NULL, 1, 0);
-- step: changes through the parent
UPDATE places SET id = id + 10 WHERE name <> 'heath';
INSERT INTO ports (id, name) VALUES (1, 'heath');
-- while down: truncation
TRUNCATE towns;
