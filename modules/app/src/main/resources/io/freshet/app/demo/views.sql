CREATE MATERIALIZED VIEW totals AS
  SELECT COUNT(*) AS orders, SUM(quantity) AS items, SUM(amount) AS revenue
  FROM orders;

CREATE MATERIALIZED VIEW by_status AS
  SELECT status, COUNT(*) AS orders, SUM(amount) AS revenue
  FROM orders GROUP BY status;

CREATE MATERIALIZED VIEW by_region AS
  SELECT region, COUNT(*) AS orders,
    SUM(CASE WHEN status <> 'delivered' THEN amount END) AS outstanding
  FROM orders GROUP BY region;
