-- Grouping, joins and ranking in all their shapes, over one small library.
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

-- GROUP BY in all its forms, and the types and orders of aggregates.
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

-- Joins, their names and their nesting; LATERAL; functions in FROM.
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

-- Limits, DISTINCT ON and window functions.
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
CREATE MATERIALIZED VIEW sorted_values AS
  VALUES (1, 'a'), (2, NULL) ORDER BY column1 DESC LIMIT 1;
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
