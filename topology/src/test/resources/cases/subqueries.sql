-- Subqueries in expressions, common table expressions and set operations.
CREATE TABLE authors (id int PRIMARY KEY, name text NOT NULL, land varchar(2), mentor int, bio json);
CREATE TABLE books (id bigint PRIMARY KEY, author int, genre text, price numeric(8, 2), pages int, tags text[]);
CREATE TABLE loans (book bigint, reader text, days smallint);
INSERT INTO authors SELECT i, 'a' || i, (ARRAY['no', 'pt', NULL])[1 + i % 3], NULLIF(i / 2, 0), json_build_object('born', 1900 + i)
FROM generate_series(1, 9) i;
INSERT INTO books SELECT i, NULLIF(i * 5 % 8, 0), (ARRAY['crime', 'poetry', 'travel', NULL])[1 + i % 4],
  NULLIF(i * 13 % 17, 0) * 1.5, i * 29 % 11 * 40, (ARRAY['z', 'x', NULL, 'y'])[1 + i % 3 : i % 5]
FROM generate_series(1, 24) i;
INSERT INTO loans SELECT NULLIF(i * 7 % 19, 0), 'r' || i % 5, NULLIF(i % 4, 0) FROM generate_series(1, 45) i;
-- views
CREATE MATERIALIZED VIEW three_valued_in AS
  SELECT id, mentor IN (SELECT author FROM books WHERE pages > 200) AS is_in, mentor NOT IN (SELECT
  author + 2 FROM books) AS is_out FROM authors;
CREATE MATERIALIZED VIEW correlated_not_in AS
  SELECT id FROM authors a WHERE mentor NOT IN (SELECT days FROM loans WHERE book = a.id);
CREATE MATERIALIZED VIEW rows_in AS
  SELECT id, (author, pages / 200) IN (SELECT book, days FROM loans) AS found FROM books;
CREATE MATERIALIZED VIEW rows_not_in AS
  SELECT id FROM books WHERE (author, pages / 200) NOT IN (SELECT book, days FROM loans WHERE reader
  = 'r2');
CREATE MATERIALIZED VIEW quantified AS
  SELECT id, price > ALL (SELECT days * 5 FROM loans WHERE book = b.id) AS above_all, price <= ANY
  (SELECT price FROM books WHERE genre = 'saga') AS below_one, author <> ALL (SELECT mentor FROM
  authors) AS no_mentor, genre LIKE ANY (SELECT '%' || right(land, 1) || '%' FROM authors) AS alike
  FROM books b;
CREATE MATERIALIZED VIEW ordered_union_in_from AS
  SELECT * FROM ((SELECT id FROM authors) UNION (SELECT author FROM books) ORDER BY 1 DESC LIMIT 3) u
  WHERE id IN ((SELECT days FROM loans) UNION ALL (SELECT id FROM books) ORDER BY 1 OFFSET 2);
CREATE MATERIALIZED VIEW literal_in AS
  SELECT 'saga' IN (SELECT genre FROM books) AS a, NULL IN (SELECT genre FROM books) AS b;
CREATE MATERIALIZED VIEW in_a_count AS
  SELECT id FROM authors a WHERE mentor IN (SELECT count(*) FROM books WHERE author = a.id + 6);
CREATE MATERIALIZED VIEW exists_uncorrelated AS
  SELECT id, EXISTS (SELECT FROM books WHERE genre = 'saga') AS sagas FROM authors WHERE EXISTS
  (SELECT 1 FROM loans);
CREATE MATERIALIZED VIEW exists_an_aggregate AS
  SELECT id, EXISTS (SELECT max(id) FROM books WHERE author = a.id) AS always, EXISTS (SELECT 1 FROM
  books WHERE author = a.id HAVING count(*) = 0) AS never, EXISTS (SELECT FROM books WHERE author =
  a.id OFFSET 3) AS many, EXISTS (SELECT FROM books LIMIT 0) AS nothing FROM authors a;
CREATE MATERIALIZED VIEW two_levels_up AS
  SELECT id FROM authors a WHERE EXISTS (SELECT FROM books b WHERE b.genre = 'crime' AND NOT EXISTS
  (SELECT FROM loans l WHERE l.book = b.id + a.id));
CREATE MATERIALIZED VIEW only_the_outer_row AS
  SELECT id, (SELECT count(*) FROM books WHERE a.land = 'no') AS n, (SELECT a.id + 1) AS next,
  (SELECT a.name WHERE a.id > 4) AS late FROM authors a;
CREATE MATERIALIZED VIEW count_of_nothing AS
  SELECT id, (SELECT count(*) + 1 FROM books WHERE author = a.id) AS n, (SELECT count(*) FROM books
  WHERE author = a.id GROUP BY author) AS grouped, (SELECT coalesce(sum(price), 0) FROM books WHERE
  author = a.id HAVING count(*) < 3) AS few FROM authors a;
CREATE MATERIALIZED VIEW unequal_correlation AS
  SELECT id, (SELECT sum(pages * a.id) FROM books WHERE author > a.mentor OR a.mentor IS NULL) AS n
  FROM authors a;
CREATE MATERIALIZED VIEW count_of_counts AS
  SELECT id, (SELECT max(n) FROM (SELECT count(*) AS n FROM books WHERE author = a.id) c) AS n,
  (SELECT (SELECT count(*) FROM books WHERE author = a.id)) AS same FROM authors a;
CREATE MATERIALIZED VIEW outer_join_inside AS
  SELECT id, (SELECT count(l.book) FROM books b LEFT JOIN loans l ON l.book = b.id AND l.days =
  a.mentor WHERE b.genre = 'poetry') AS n FROM authors a;
CREATE MATERIALIZED VIEW sets_inside AS
  SELECT id, (SELECT sum(n) FROM (SELECT count(*) + 1 AS n FROM books WHERE author = a.id GROUP BY
  ROLLUP (genre)) s) AS n FROM authors a;
CREATE MATERIALIZED VIEW latest AS
  SELECT id, (SELECT genre FROM books WHERE author = a.id ORDER BY id DESC LIMIT 1) AS genre,
  (SELECT DISTINCT author FROM books WHERE author = a.id) AS self FROM authors a;
CREATE MATERIALIZED VIEW spellings_stay_apart AS
  SELECT n::text AS outside, (SELECT max(n::text || id) FROM books WHERE price > n) AS inside FROM
  (VALUES (1.0), (1.00)) v (n);
CREATE MATERIALIZED VIEW json_correlation AS
  SELECT id, (SELECT sum(value::int) FROM json_each_text(a.bio)) AS born FROM authors a;
CREATE MATERIALIZED VIEW arrays AS
  SELECT id, ARRAY(SELECT reader FROM loans WHERE book = b.id ORDER BY reader DESC) AS readers,
  ARRAY(SELECT upper(t) FROM unnest(b.tags) t) AS tags FROM books b;
CREATE MATERIALIZED VIEW subquery_in_aggregate AS
  SELECT genre, sum((SELECT count(*) FROM loans WHERE book = b.id)) AS loans FROM books b GROUP BY
  genre;
CREATE MATERIALIZED VIEW against_bounds AS
  SELECT id, price BETWEEN (SELECT min(price) * 2 FROM books) AND (SELECT avg(price) FROM books) AS
  low, price - (SELECT min(price) FROM books) AS above FROM books WHERE pages = (SELECT max(pages)
  FROM books) OR (SELECT count(*) FROM loans) > id * 3;
CREATE MATERIALIZED VIEW equal_to_a_bound AS
  SELECT id FROM books WHERE pages = (SELECT max(pages) FROM books);
CREATE MATERIALIZED VIEW common_tables AS
  WITH books (n) AS (SELECT pages FROM books), unused AS (SELECT random()), big AS MATERIALIZED
  (SELECT n FROM books WHERE n > 100) SELECT a.n, count(*) FROM big a JOIN big b ON a.n < b.n GROUP
  BY 1;
CREATE MATERIALIZED VIEW correlated_common_table AS
  SELECT id, (WITH own AS (SELECT price FROM books WHERE author = a.id) SELECT count(*) FROM own x,
  own y WHERE x.price < y.price) AS pairs FROM authors a;
CREATE MATERIALIZED VIEW recursive_in_name_only AS
  WITH RECURSIVE a AS (SELECT id FROM b), b AS (SELECT id FROM authors) TABLE a;
CREATE MATERIALIZED VIEW intersect_binds_tightly AS
  SELECT id FROM authors UNION ALL SELECT author FROM books INTERSECT SELECT days FROM loans EXCEPT
  ALL SELECT 2;
CREATE MATERIALIZED VIEW literals_take_types AS
  SELECT '7' AS n, NULL AS m UNION SELECT pages, price FROM books UNION SELECT book, days FROM loans;
CREATE MATERIALIZED VIEW limited_branches AS
  (SELECT id FROM books ORDER BY id DESC LIMIT 2) UNION ALL (VALUES (5), (6) ORDER BY 1 DESC LIMIT
  1) UNION ALL SELECT id FROM authors ORDER BY id DESC LIMIT 6;
CREATE MATERIALIZED VIEW correlated_except AS
  SELECT id, (SELECT count(*) FROM (SELECT days FROM loans WHERE book > a.id EXCEPT ALL SELECT
  author FROM books WHERE author < a.mentor) e) AS n FROM authors a;
CREATE MATERIALIZED VIEW common_table_in_a_branch AS
  WITH few AS (SELECT id FROM authors WHERE id < 4) SELECT id FROM few UNION (WITH few AS (SELECT id
  + 10 AS id FROM few) SELECT id FROM few) ORDER BY 1 LIMIT 5;
-- step: an author arrives with books and loans
INSERT INTO authors VALUES (20, 'a20', 'is', 20, '{"born":  2000}');
INSERT INTO books VALUES (50, 20, 'crime', 24, 400, '{x,x}'), (51, 20, 'saga', NULL, NULL, NULL);
INSERT INTO loans VALUES (50, 'r1', 2), (50, 'r1', 2), (51, NULL, NULL);
-- step: NULL keys leave
DELETE FROM books WHERE author IS NULL;
DELETE FROM loans WHERE book IS NULL OR days IS NULL;
UPDATE authors SET mentor = 3 WHERE mentor IS NULL;
-- while down: rows change hands
UPDATE books SET author = author + 1, price = price + 3 WHERE id % 3 = 0;
UPDATE authors SET land = NULL, id = id + 30 WHERE id IN (3, 4);
-- step: the books go
DELETE FROM books;
-- step: one book is all that is left beside the authors
TRUNCATE loans;
INSERT INTO books VALUES (1, 2, NULL, 3, 0, '{}');
