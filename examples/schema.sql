-- A small lending library. Load it with: psql -d library -f schema.sql
CREATE TABLE books (id int PRIMARY KEY, title text NOT NULL, genre text NOT NULL);

CREATE TABLE loans (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  book_id int NOT NULL REFERENCES books,
  branch text NOT NULL,
  due date NOT NULL,
  returned date,
  fine numeric(6, 2) NOT NULL DEFAULT 0);

INSERT INTO books VALUES
  (1, 'Life on the Mississippi', 'travel'), (2, 'The Wind in the Willows', 'fiction'),
  (3, 'Three Men in a Boat', 'fiction'), (4, 'The Compleat Angler', 'sport');

INSERT INTO loans (book_id, branch, due, returned, fine)
SELECT 1 + n % 4, (ARRAY['harbour', 'mill', 'bridge'])[1 + n % 3], current_date + 14 - n % 40,
  CASE WHEN n % 5 > 0 THEN current_date - n % 7 END, n % 6 * 0.25
FROM generate_series(1, 500) n;
