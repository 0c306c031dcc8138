-- Values of bpchar that differ in trailing blanks are equal, but a subquery can tell them apart.
CREATE TABLE codes (id int PRIMARY KEY, code bpchar, codes bpchar[], short char(2), long char(4));
CREATE TABLE sizes (size int);
INSERT INTO codes VALUES (1, 'a', '{a}', 'a', 'a'), (2, 'a  ', '{"a  "}', NULL, 'a'),
  (3, NULL, NULL, NULL, NULL);
INSERT INTO sizes VALUES (1), (2), (3), (4);
-- views
CREATE MATERIALIZED VIEW of_a_column AS
  SELECT id, (SELECT count(*) FROM sizes WHERE size <= octet_length(c.code)) AS n FROM codes c;
CREATE MATERIALIZED VIEW of_an_array AS
  SELECT id, (SELECT count(*) FROM sizes WHERE size <= octet_length(c.codes[1])) AS n FROM codes c;
CREATE MATERIALIZED VIEW of_two_lengths AS
  SELECT id, (SELECT count(*) FROM sizes WHERE size <= octet_length(c.code)) AS n
  FROM (SELECT id, coalesce(short, long) AS code FROM codes) c;
-- step: only the blanks change
UPDATE codes SET code = 'a ', codes = '{"a "}', short = NULL WHERE id = 1;
