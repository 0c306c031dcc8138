-- An expression fails a view just where PostgreSQL would evaluate it.
CREATE TABLE owners (id int PRIMARY KEY);
CREATE TABLE parts (owner int, amount int);
INSERT INTO owners VALUES (1), (2), (3);
INSERT INTO parts VALUES (1, 4), (2, 5), (9, 0), (9, 1);
-- views
CREATE MATERIALIZED VIEW second_row AS
  SELECT id, (SELECT amount FROM parts WHERE owner = o.id) AS amount FROM owners o;
CREATE MATERIALIZED VIEW second_row_under_case AS
  SELECT id, CASE WHEN id > 1 THEN (SELECT amount FROM parts WHERE owner = o.id) END AS amount FROM
  owners o;
CREATE MATERIALIZED VIEW second_row_of_a_bound AS
  SELECT id FROM owners WHERE CASE WHEN id > 5 THEN id > (SELECT amount FROM parts) ELSE true END;
CREATE MATERIALIZED VIEW division_in_a_subquery AS
  SELECT id, (SELECT 10 / amount FROM parts WHERE owner = o.id AND owner > 1) AS share FROM owners o;
CREATE MATERIALIZED VIEW division_in_lateral AS
  SELECT o.id, p.share FROM owners o LEFT JOIN LATERAL (SELECT 10 / amount AS share FROM parts WHERE
  owner = o.id) p ON true;
CREATE MATERIALIZED VIEW filtered_before_lateral AS
  SELECT p.owner, s.total FROM parts p, LATERAL (SELECT sum(n) AS total FROM generate_series(1, 10 /
  p.amount) n) s WHERE p.amount <> 0;
CREATE MATERIALIZED VIEW guarded_operand_of_in AS
  SELECT id, CASE WHEN id <> 2 THEN 4 / (id - 2) IN (SELECT amount FROM parts) END AS found FROM
  owners;
-- step: a second row for an owner that a CASE passes over
INSERT INTO parts VALUES (1, 2);
-- step: the owner of the bad parts arrives
INSERT INTO owners VALUES (9);
-- while down: and leaves
DELETE FROM owners WHERE id = 9;
DELETE FROM parts WHERE amount = 2;
