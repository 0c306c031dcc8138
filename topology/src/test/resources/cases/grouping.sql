-- GROUP BY in all its forms, and the types and orders of aggregates.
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
CREATE MATERIALIZED VIEW by_alias AS
  SELECT pages / 100 AS size, count(*) FROM books GROUP BY size;
CREATE MATERIALIZED VIEW input_column_beats_alias AS
  SELECT pages / 100 AS pages, count(*) FROM books GROUP BY pages;
CREATE MATERIALIZED VIEW key_inside_expression AS
  SELECT (pages + 1) * 2 AS twice, sum(price) + (pages + 1) AS mixed FROM books GROUP BY pages + 1;
CREATE MATERIALIZED VIEW constant_key AS
  SELECT 'all' AS kind, count(*) FROM books GROUP BY 1;
CREATE MATERIALIZED VIEW repeated_key AS
  SELECT genre, genre AS again, count(*) FROM books GROUP BY genre, 2, (genre, author);
CREATE MATERIALIZED VIEW subquery_key AS
  SELECT (SELECT land FROM authors a WHERE a.id = b.author) AS land, count(*) FROM books b GROUP BY
  1;
CREATE MATERIALIZED VIEW key_fixes_its_table AS
  SELECT a.id, a.name, a.bio::text AS bio, (SELECT count(*) FROM authors m WHERE m.land < a.land) AS
  before, count(b.id) FROM authors a LEFT JOIN books b ON b.author = a.id GROUP BY a.id;
CREATE MATERIALIZED VIEW having_without_groups AS
  SELECT 1 AS many FROM books HAVING count(*) > 20;
CREATE MATERIALIZED VIEW having_a_subquery AS
  SELECT author FROM books GROUP BY author HAVING sum(price) > (SELECT avg(price) * 3 FROM books) OR
  NOT EXISTS (SELECT FROM authors WHERE id = author);
CREATE MATERIALIZED VIEW aggregate_in_order_by AS
  SELECT genre FROM books GROUP BY genre ORDER BY max(price) DESC NULLS LAST, genre LIMIT 2;
CREATE MATERIALIZED VIEW result_types AS
  SELECT sum(days) AS a, avg(days) AS b, sum(book) AS c, avg(days::real) AS d, sum(days::real) AS e,
  min(reader::varchar) AS f, max(reader::char(4)) AS g, variance(days) AS h, stddev(days::real) AS
  i, every(days > 1) AS j, sum(days * interval '1 day') AS k, count(DISTINCT days) AS l,
  max(ARRAY[days]) AS m FROM loans;
CREATE MATERIALIZED VIEW filter_guards_its_argument AS
  SELECT sum(1000 / pages) FILTER (WHERE pages <> 0) AS density FROM books;
CREATE MATERIALIZED VIEW distinct_lists AS
  SELECT author, string_agg(DISTINCT genre, '/') AS genres, array_agg(DISTINCT pages ORDER BY pages
  DESC) AS sizes, jsonb_agg(DISTINCT genre) AS documents FROM books GROUP BY author;
CREATE MATERIALIZED VIEW ordered_sets AS
  SELECT genre, percentile_cont(0.25) WITHIN GROUP (ORDER BY price DESC) AS a,
  percentile_disc(ARRAY[0.1, 0.9]) WITHIN GROUP (ORDER BY pages) AS b, percentile_cont(1 / 2.0)
  WITHIN GROUP (ORDER BY pages) FILTER (WHERE id > 4) AS c, mode() WITHIN GROUP (ORDER BY author) AS
  d FROM books GROUP BY genre;
CREATE MATERIALIZED VIEW order_of_a_subquery AS
  SELECT array_agg(id) AS ids, string_agg(genre, ',') AS genres FROM (SELECT id, genre FROM books
  ORDER BY pages DESC, id) sorted;
CREATE MATERIALIZED VIEW order_of_values AS
  SELECT array_agg(n) AS ns FROM (VALUES (3), (1), (2)) v (n);
CREATE MATERIALIZED VIEW rolled_up AS
  SELECT genre, author, grouping(genre, author) AS level, count(*), sum(price) FROM books GROUP BY
  ROLLUP (genre, author);
CREATE MATERIALIZED VIEW cubed AS
  SELECT genre, pages / 200 AS size, coalesce(pages / 200, -1) AS shown, max(id) FROM books GROUP BY
  CUBE (genre, pages / 200) HAVING grouping(genre) = 0 OR count(*) > 5;
CREATE MATERIALIZED VIEW nested_sets AS
  SELECT genre, author, pages, count(*) FROM books GROUP BY genre, GROUPING SETS ((), (), ROLLUP
  ((author, pages)));
CREATE MATERIALIZED VIEW distinct_sets AS
  SELECT genre, count(*) FROM books GROUP BY DISTINCT ROLLUP (genre), ROLLUP (genre);
CREATE MATERIALIZED VIEW empty_set AS
  SELECT count(*) FROM books GROUP BY ();
CREATE MATERIALIZED VIEW sets_feed_a_subquery AS
  SELECT author, (SELECT count(*) FROM authors a WHERE a.id < coalesce(author, 5)) AS earlier FROM
  books GROUP BY ROLLUP (author);
CREATE MATERIALIZED VIEW grouped_elements AS
  SELECT unnest(tags) AS tag, count(*) FROM books GROUP BY 1;
CREATE MATERIALIZED VIEW rows_as_json AS
  SELECT a.id, jsonb_agg(l ORDER BY l.reader, l.days) AS binary_rows, json_agg(l.* ORDER BY
  l.reader, l.days)::text AS text_rows, count(l.*) AS found FROM authors a LEFT JOIN loans l ON
  l.book = a.id * 3 GROUP BY a.id;
CREATE MATERIALIZED VIEW row_as_json AS
  SELECT row_to_json(b)::text AS plain, to_jsonb(a) AS author, json_build_object('book', b)::text AS
  nested FROM books b LEFT JOIN authors a ON a.id = b.author + 4;
CREATE MATERIALIZED VIEW view_on_views AS
  SELECT r.genre, r.count + c.count AS n FROM rolled_up r, constant_key c WHERE r.level = 1;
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
