-- Joins, their names and their nesting; LATERAL; functions in FROM.
CREATE TABLE authors (id int PRIMARY KEY, name text NOT NULL, land varchar(2), mentor int, bio json);
CREATE TABLE books (id bigint PRIMARY KEY, author int, genre text, price numeric(8, 2), pages int, tags text[]);
CREATE TABLE loans (book bigint, reader text, days smallint);
INSERT INTO authors SELECT i, 'a' || i, (ARRAY['no', 'pt', NULL])[1 + i % 3], NULLIF(i / 2, 0), json_build_object('born', 1900 + i)
FROM generate_series(1, 9) i;
INSERT INTO books SELECT i, NULLIF(i * 5 % 8, 0), (ARRAY['crime', 'poetry', 'travel', NULL])[1 + i % 4],
  NULLIF(i * 13 % 17, 0) * 1.5, i * 29 % 11 * 40, (ARRAY['z', 'x', NULL, 'y'])[1 + i % 3 : i % 5]
FROM generate_series(1, 24) i;
INSERT INTO loans SELECT NULLIF(i * 7 % 19, 0), 'r' || i % 5, NULLIF(i % 4, 0) FROM generate_series(1, 45) i;
CREATE VIEW shelves AS SELECT author, count(*) AS titles FROM books GROUP BY author;
CREATE VIEW output AS SELECT a.land, s.titles FROM authors a JOIN shelves s ON s.author = a.id;
-- views
CREATE MATERIALIZED VIEW comma_binds_loosely AS
  SELECT m.id AS m, a.id AS a, b.id AS b FROM authors m, authors a RIGHT JOIN books b ON b.author =
  a.id + 5 WHERE m.id < 3;
CREATE MATERIALIZED VIEW nested_without_parentheses AS
  SELECT a.id, b.id AS book, l.reader FROM authors a LEFT JOIN books b JOIN loans l ON l.book = b.id
  ON b.author = a.id;
CREATE MATERIALIZED VIEW aliased_join AS
  SELECT j.name, j.n FROM ((SELECT id, name FROM authors) a JOIN (SELECT id, pages FROM books) b
  USING (id)) j (id, name, n);
CREATE MATERIALIZED VIEW star_after_using AS
  SELECT * FROM (SELECT id, name FROM authors) a FULL JOIN books USING (id);
CREATE MATERIALIZED VIEW natural_right AS
  SELECT * FROM (SELECT id AS author, name FROM authors) a NATURAL RIGHT JOIN books;
CREATE MATERIALIZED VIEW using_twice AS
  SELECT id, a.id AS a, b.id AS b FROM authors a FULL JOIN books b USING (id) FULL JOIN (SELECT book
  + 10 AS id FROM loans) l USING (id);
CREATE MATERIALIZED VIEW constants_turn_null AS
  SELECT a.id, b.one, b.known, u.word FROM authors a LEFT JOIN (SELECT author, 1 AS one,
  coalesce(genre, '?') AS known FROM books) b ON b.author = a.id LEFT JOIN (SELECT 'hello' AS word)
  u ON a.id < 3;
CREATE MATERIALIZED VIEW subqueries_in_on AS
  SELECT a.id, b.id AS book FROM authors a LEFT JOIN books b ON b.author = a.id AND b.id IN (SELECT
  book FROM loans) AND EXISTS (SELECT FROM authors p WHERE p.mentor = a.id);
CREATE MATERIALIZED VIEW subquery_of_both_sides_in_on AS
  SELECT a.id, b.id AS book FROM authors a LEFT JOIN books b ON b.author = a.id AND EXISTS (SELECT
  FROM loans l WHERE l.book = b.id AND l.days < a.id);
CREATE MATERIALIZED VIEW subquery_in_full_join AS
  SELECT a.id, b.id AS book FROM authors a FULL JOIN books b ON b.author = a.id AND b.price >
  (SELECT avg(price) FROM books);
CREATE MATERIALIZED VIEW lateral_expressions AS
  SELECT b.id, x.twice, y.more FROM books b, LATERAL (SELECT b.pages * 2 AS twice) x, LATERAL
  (SELECT x.twice + 1 AS more) y;
CREATE MATERIALIZED VIEW lateral_filtered_expression AS
  SELECT b.id, x.half FROM books b LEFT JOIN LATERAL (SELECT b.pages / 2 AS half WHERE b.price > 10)
  x ON true;
CREATE MATERIALIZED VIEW lateral_count AS
  SELECT a.id, s.n, s.top FROM authors a, LATERAL (SELECT count(*) AS n, max(price) + a.id AS top
  FROM books WHERE author = a.id) s;
CREATE MATERIALIZED VIEW lateral_count_with_condition AS
  SELECT a.id, s.n FROM authors a LEFT JOIN LATERAL (SELECT count(*) AS n FROM books WHERE author =
  a.id) s ON s.n < 3;
CREATE MATERIALIZED VIEW lateral_top AS
  SELECT a.id, b.id AS book FROM authors a LEFT JOIN LATERAL (SELECT id FROM books WHERE author <=
  a.id ORDER BY price DESC, id LIMIT 2 OFFSET 1) b ON true;
CREATE MATERIALIZED VIEW lateral_union AS
  SELECT a.id, u.n FROM authors a, LATERAL (SELECT pages FROM books WHERE author = a.id UNION SELECT
  a.mentor UNION ALL SELECT 0) u (n);
CREATE MATERIALIZED VIEW lateral_values AS
  SELECT b.id, v.kind, v.amount FROM books b, LATERAL (VALUES ('price', b.price), ('pages',
  b.pages), ('none', 0)) v (kind, amount);
CREATE MATERIALIZED VIEW lateral_window AS
  SELECT a.id, b.id AS book, b.place FROM authors a JOIN LATERAL (SELECT id, rank() OVER (ORDER BY
  price) AS place FROM books WHERE author = a.id) b ON b.place < 3;
CREATE MATERIALIZED VIEW lateral_inside_a_join AS
  SELECT a.id, l.reader, x.n FROM authors a, loans l LEFT JOIN LATERAL (SELECT count(*) AS n FROM
  books WHERE id = l.book AND author = a.id) x ON l.book < 9 WHERE l.days = 1;
CREATE MATERIALIZED VIEW elements AS
  SELECT b.id, t.tag, t.ordinality FROM books b LEFT JOIN unnest(b.tags) WITH ORDINALITY t (tag) ON
  true;
CREATE MATERIALIZED VIEW some_elements AS
  SELECT b.id, t FROM books b LEFT JOIN unnest(b.tags) t ON t <> 'x';
CREATE MATERIALIZED VIEW series_alone AS
  SELECT generate_series, count(b.id) FROM generate_series(1, 10) LEFT JOIN books b ON b.author =
  generate_series GROUP BY 1;
CREATE MATERIALIZED VIEW series_to_a_subquery AS
  SELECT n FROM generate_series(1, (SELECT max(author) FROM books)) n;
CREATE MATERIALIZED VIEW json_members AS
  SELECT a.id, e.key, e.value, v::text AS item, v.value::text AS same FROM authors a,
  json_each_text(a.bio) e, jsonb_array_elements('[1, "b"]') v;
CREATE MATERIALIZED VIEW scalar_function AS
  SELECT b.id, size FROM books b, abs(b.pages - 100) size;
CREATE MATERIALIZED VIEW elements_in_select_list AS
  SELECT id, upper(unnest(tags)) AS tag FROM books;
CREATE MATERIALIZED VIEW over_a_plain_view AS
  SELECT land, sum(titles) FROM output GROUP BY land;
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
