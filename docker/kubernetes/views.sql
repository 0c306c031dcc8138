-- Put your own views here. This one reads the library of examples/schema.sql.
CREATE MATERIALIZED VIEW branch_totals AS
  SELECT branch, COUNT(*) AS loans, SUM(fine) AS fines FROM loans GROUP BY branch;
