CREATE TABLE Customers (
  id int unsigned PRIMARY KEY, Email varchar(60) NOT NULL, city varchar(30), vip tinyint(1),
  secret int INVISIBLE);
CREATE TABLE orders (
  id bigint unsigned PRIMARY KEY, customer_id int unsigned, status enum('new', 'paid', 'sent'),
  total decimal(10, 2), items int, placed datetime, shipped date, seen timestamp NULL);
CREATE TABLE odd (
  code varchar(9) COLLATE utf8mb4_czech_ci PRIMARY KEY, b bit(64), y year, j json, s set('x', 'y'),
  g point, f float, v varbinary(4), t time(3), d date, big5 text CHARACTER SET big5);
CREATE VIEW paid AS
  SELECT o.id, c.city, total * 1.2 AS gross, date(placed) AS day, datediff(shipped, placed) AS wait
  FROM orders o JOIN Customers c ON c.id = o.customer_id WHERE status IN ('paid', 'SENT');
INSERT INTO Customers VALUES (1, 'Ann@x.org', 'Zürich', 1), (2, 'bo@Y.com', 'ZURICH', 0),
  (3, 'cy@x.org', 'Oslo', NULL), (4, 'di@y.com', NULL, 1);
INSERT INTO orders VALUES
  (1, 1, 'paid', 10.00, 3, '2024-02-28 10:00:00', '2024-03-01', '2024-02-28 10:00:00'),
  (2, 1, 'new', 25.50, 1, '2024-01-31 23:59:59', NULL, NULL),
  (3, 2, 'sent', 7.25, 0, '2024-02-29 08:30:00', '2024-02-29', '2024-03-01 11:00:00'),
  (18446744073709551615, 3, 'paid', 99.99, 7, '2023-12-31 12:00:00', NULL, NULL);
SET sql_mode = '';
INSERT INTO odd VALUES
  ('ch', ~0, 2024, '{"a": [1, 2.0]}', 'y,x', POINT(1, 2), 0.1, x'00ff', '-838:59:59', '0000-00-00', 'a');
-- views
CREATE MATERIALIZED VIEW copy AS
  SELECT `code`, `b`, `y`, `j`, `s`, `g`, `f`, `v`, `t`, `d`, `big5` FROM `odd`;
CREATE MATERIALIZED VIEW odd_days AS SELECT d, MIN(t) t, COUNT(*) n FROM odd WHERE y GROUP BY d;
CREATE MATERIALIZED VIEW everyone AS SELECT DISTINCT * FROM Customers;
CREATE MATERIALIZED VIEW by_city AS # Zürich and ZURICH are one
  SELECT City, COUNT(*) AS "orders", SUM(total) total, ROUND(AVG(total), 2) mean, SUM(vip) vips,
    SUM(status = 'paid') / COUNT(*) AS share
  FROM Customers c LEFT JOIN orders o ON o.customer_id = c.ID GROUP BY city HAVING total > 5 ORDER BY 2;
CREATE MATERIALIZED VIEW big_cities (place, sales) AS SELECT city, total FROM by_city WHERE orders > 1;
CREATE MATERIALIZED VIEW monthly AS
  SELECT DATE_FORMAT(placed, '%Y-%m') AS month, status, SUM(IF(items > 0, total, 0)) AS sales
  FROM orders USE INDEX (PRIMARY) GROUP BY month, status;
CREATE MATERIALIZED VIEW domains AS
  SELECT LOWER(SUBSTRING_INDEX(email, '@', -1)) domain, GROUP_CONCAT(email ORDER BY id) emails
  FROM Customers GROUP BY 1;
CREATE MATERIALIZED VIEW no_positions AS # only a whole number stands for a column
  SELECT vip, GROUP_CONCAT(email ORDER BY 1.5, id) emails FROM Customers
  GROUP BY 2.0, 1 ORDER BY 2e0, 99999999999999999999, 1 DESC LIMIT 2;
CREATE MATERIALIZED VIEW by_key AS
  SELECT c.id, c.email, MAX(placed) last FROM Customers c, orders WHERE customer_id = c.id GROUP BY c.id;
CREATE MATERIALIZED VIEW silent AS
  SELECT id FROM Customers c WHERE NOT EXISTS (SELECT 1 FROM orders WHERE customer_id = c.id);
CREATE MATERIALIZED VIEW above_mean AS
  SELECT id, total / items AS each_item FROM orders WHERE total > (SELECT AVG(total) FROM orders);
CREATE MATERIALIZED VIEW page AS SELECT id, shipped FROM orders ORDER BY shipped, id LIMIT 1, 2;
CREATE MATERIALIZED VIEW by_status AS SELECT id, status FROM orders ORDER BY status DESC, id LIMIT 2;
CREATE MATERIALIZED VIEW latest AS
  WITH ranked AS (
    SELECT *, ROW_NUMBER() OVER (PARTITION BY customer_id ORDER BY placed DESC, id) AS n FROM orders)
  SELECT customer_id, id, n FROM ranked WHERE n = 1;
CREATE MATERIALIZED VIEW running AS
  SELECT id, SUM(total) OVER w AS so_far, LAG(total) OVER w AS previous,
    COUNT(*) OVER (ORDER BY items RANGE BETWEEN 2 PRECEDING AND CURRENT ROW) AS near
  FROM orders WINDOW w AS (ORDER BY placed, id);
CREATE MATERIALIZED VIEW recent AS
  SELECT id FROM orders WHERE placed > NOW() - INTERVAL 2 DAY OR DATE(seen) = CURDATE();
CREATE MATERIALIZED VIEW subtotals AS
  SELECT customer_id, items, SUM(total) AS total FROM orders GROUP BY customer_id, items WITH ROLLUP;
CREATE MATERIALIZED VIEW shared_ids AS SELECT * FROM orders RIGHT JOIN Customers USING (id);
CREATE MATERIALIZED VIEW from_view AS SELECT day, SUM(gross) gross, MAX(wait) wait FROM paid GROUP BY day;
CREATE MATERIALIZED VIEW doubled AS SELECT id, items * 2 AS twice FROM orders HAVING twice > 2;
CREATE MATERIALIZED VIEW stock AS SELECT id, id - 1 AS before_it FROM Customers;
-- step: other spellings take over
INSERT INTO Customers VALUES (5, 'ed@X.ORG', 'zurich', 0);
UPDATE Customers SET city = 'OSLO' WHERE id < 3;
INSERT INTO orders VALUES (4, 5, 'paid', 1.00, 3, '2024-03-02 01:00:00', NULL, '2024-03-02 01:00:00');
INSERT INTO odd (code, d, t, y)
  VALUES ('c', '2024-00-00', '100:00:00.5', 0), ('h', '0000-00-00', '-1:00', 2001);
-- step: an unsigned number falls below zero
INSERT INTO Customers VALUES (0, 'no@x.org', 'Bern', 0);
-- step: all goes
DELETE FROM Customers WHERE id <> 3;
DELETE FROM orders;
