-- Limits, DISTINCT ON and window functions.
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
CREATE MATERIALIZED VIEW output_name_beats_input AS
  SELECT -id AS id FROM books ORDER BY id LIMIT 3;
CREATE MATERIALIZED VIEW hidden_sort_column AS
  SELECT id FROM books ORDER BY price * pages DESC NULLS LAST, id OFFSET 2 ROWS FETCH NEXT (1 + 2)
  ROWS ONLY;
CREATE MATERIALIZED VIEW with_ties AS
  SELECT id FROM books ORDER BY pages FETCH FIRST ROW WITH TIES;
CREATE MATERIALIZED VIEW only_an_offset AS
  SELECT id FROM books ORDER BY id USING > LIMIT ALL OFFSET 20;
CREATE MATERIALIZED VIEW null_limit AS
  SELECT id FROM books LIMIT NULL;
CREATE MATERIALIZED VIEW limit_outside_parentheses AS
  (SELECT id FROM books ORDER BY id DESC) LIMIT 2;
CREATE MATERIALIZED VIEW limit_of_a_limit AS
  SELECT id FROM (SELECT id FROM books ORDER BY id DESC LIMIT 5) b ORDER BY id LIMIT 2;
CREATE MATERIALIZED VIEW any_few AS
  SELECT count(*) FROM (SELECT FROM books LIMIT 4) b;
CREATE MATERIALIZED VIEW distinct_then_limit AS
  SELECT DISTINCT pages / 100 AS size, 'x' AS kind FROM books ORDER BY pages / 100 DESC LIMIT 2;
CREATE MATERIALIZED VIEW first_of_each AS
  SELECT DISTINCT ON (1, pages > 100) genre, id FROM books ORDER BY 1, pages > 100, price DESC, id
  LIMIT 5;
CREATE MATERIALIZED VIEW first_of_each_group AS
  SELECT DISTINCT ON (genre) genre, author, count(*) FROM books GROUP BY 1, 2 ORDER BY genre,
  count(*) DESC, author;
CREATE MATERIALIZED VIEW inherited_windows AS
  SELECT id, sum(pages) OVER w AS total, row_number() OVER (w ORDER BY id) AS n, last_value(id) OVER
  (o ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING) AS next FROM books WINDOW w AS (PARTITION BY genre),
  o AS (w ORDER BY id DESC);
CREATE MATERIALIZED VIEW frames AS
  SELECT id, count(*) OVER (ORDER BY pages GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING) AS a,
  min(price) OVER (ORDER BY pages RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS b,
  sum(pages) FILTER (WHERE price > 9) OVER (ORDER BY id ROWS 2 PRECEDING) AS c, nth_value(id, 2)
  OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) AS d FROM books;
CREATE MATERIALIZED VIEW ranges AS
  SELECT id, count(*) OVER (PARTITION BY genre ORDER BY pages RANGE 80 PRECEDING) AS a, sum(id) OVER
  (ORDER BY price DESC RANGE BETWEEN 1.5 PRECEDING AND 3 FOLLOWING) AS b, count(genre) OVER (ORDER
  BY price NULLS FIRST RANGE BETWEEN 3 FOLLOWING AND UNBOUNDED FOLLOWING) AS c, max(id) OVER (ORDER
  BY price RANGE BETWEEN UNBOUNDED PRECEDING AND 3 PRECEDING) AS d, array_agg(id) FILTER (WHERE
  pages > 0) OVER (ORDER BY id DESC RANGE BETWEEN CURRENT ROW AND 2 FOLLOWING) AS e FROM books;
CREATE MATERIALIZED VIEW trailing_week AS
  SELECT day, avg(count(*)) OVER (ORDER BY day RANGE '6 days' PRECEDING) AS mean FROM (SELECT date
  '2024-01-01' + pages / 20 AS day FROM books) b GROUP BY day;
CREATE MATERIALIZED VIEW range_in_a_subquery AS
  SELECT id, (SELECT max(n) FROM (SELECT count(*) OVER (ORDER BY pages RANGE 200 PRECEDING) AS n
  FROM books WHERE author = a.id) w) AS densest FROM authors a;
CREATE MATERIALIZED VIEW distributions AS
  SELECT id, ntile(3) OVER w AS a, percent_rank() OVER w AS b, cume_dist() OVER w AS c, lag(pages,
  2, 0.5) OVER w AS d, lead(genre) OVER w AS e FROM books WINDOW w AS (ORDER BY id);
CREATE MATERIALIZED VIEW windows_over_groups AS
  SELECT genre, sum(sum(pages)) OVER () AS total, rank() OVER (ORDER BY count(*) DESC) AS place FROM
  books GROUP BY genre HAVING count(*) > 1;
CREATE MATERIALIZED VIEW numbered_as_they_come AS
  SELECT id, row_number() OVER () AS n FROM (SELECT id FROM books ORDER BY price, id) b;
CREATE MATERIALIZED VIEW sorted_by_a_window AS
  SELECT id FROM books ORDER BY row_number() OVER (PARTITION BY genre ORDER BY id), id LIMIT 6;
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
