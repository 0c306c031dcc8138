-- Sums by group, with an index for those who read them.
CREATE MATERIALIZED VIEW branch_totals AS
  SELECT branch, COUNT(*) AS loans, SUM(fine) AS fines FROM loans GROUP BY branch;
CREATE UNIQUE INDEX ON branch_totals (branch);

-- A join.
CREATE MATERIALIZED VIEW loans_per_book AS
  SELECT b.id, b.title, COUNT(l.id) AS loans, MAX(l.returned) AS last_return
  FROM books b LEFT JOIN loans l ON l.book_id = b.id
  GROUP BY b.id, b.title;

-- A view of a view.
CREATE MATERIALIZED VIEW most_lent AS
  SELECT title, loans FROM loans_per_book ORDER BY loans DESC, id LIMIT 3;

-- Rows enter this one as days pass, without any write.
CREATE MATERIALIZED VIEW overdue AS
  SELECT id, branch, due FROM loans WHERE returned IS NULL AND due < current_date;
