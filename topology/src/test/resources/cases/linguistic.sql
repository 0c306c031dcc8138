-- In a database whose collation is a language's, text and the strings within jsonb follow it.
CREATE TABLE words (id int PRIMARY KEY, list int, word text, entry jsonb);
INSERT INTO words SELECT n, n % 2, w, jsonb_build_object(left(w, 1), ARRAY[w])
FROM unnest('{otter,Owl,Öre,ox,_oak,otter,Elk,élan,10,9}'::text[]) WITH ORDINALITY t (w, n);
-- views
CREATE MATERIALIZED VIEW ends AS
  SELECT list, min(word), max(word), max(word COLLATE "C") AS by_code, string_agg(word, ' ' ORDER BY word DESC),
  count(*) FILTER (WHERE word < 'f') FROM words GROUP BY list;
CREATE MATERIALIZED VIEW first_words AS SELECT word, rank() OVER (ORDER BY word) FROM words ORDER BY word LIMIT 5;
CREATE MATERIALIZED VIEW documents AS
  SELECT list, jsonb_agg(DISTINCT jsonb_build_object('word', word)) AS a, array_agg(DISTINCT entry ORDER BY entry DESC) AS b,
  mode() WITHIN GROUP (ORDER BY entry) AS c, percentile_disc(0.5) WITHIN GROUP (ORDER BY to_jsonb(word)) AS d
  FROM words GROUP BY list;
CREATE MATERIALIZED VIEW first_entries AS
  SELECT entry, dense_rank() OVER (ORDER BY entry DESC) FROM words ORDER BY entry LIMIT 4;
-- step: words change case, and some go
UPDATE words SET word = upper(word), entry = to_jsonb(word) WHERE id % 3 = 0;
DELETE FROM words WHERE id IN (1, 5);
INSERT INTO words VALUES (20, 0, NULL, NULL), (21, 1, '', 'null');
