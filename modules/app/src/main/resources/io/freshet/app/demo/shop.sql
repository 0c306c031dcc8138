CREATE TABLE products (id int PRIMARY KEY, name text NOT NULL, category text NOT NULL, price numeric(8, 2) NOT NULL);
CREATE TABLE orders (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  product_id int NOT NULL REFERENCES products,
  region text NOT NULL,
  quantity int NOT NULL,
  amount numeric(12, 2) NOT NULL,
  status text NOT NULL DEFAULT 'placed');
CREATE INDEX ON orders (status, id);

INSERT INTO products VALUES
  (1, 'Kayak', 'boats', 640.00), (2, 'Canoe', 'boats', 890.00), (3, 'Paddle', 'gear', 74.50),
  (4, 'Dry bag', 'gear', 22.90), (5, 'Compass', 'gear', 18.00), (6, 'Waders', 'clothing', 119.00),
  (7, 'Rain jacket', 'clothing', 145.00), (8, 'River atlas', 'books', 31.20);

CREATE PROCEDURE place_orders(how_many int) LANGUAGE sql AS $$
  INSERT INTO orders (product_id, region, quantity, amount)
  SELECT id, region, quantity, quantity * price
  FROM (SELECT 1 + floor(random() * 8)::int AS id, 1 + floor(random() * 3)::int AS quantity,
          (ARRAY['north', 'east', 'south', 'west'])[1 + floor(random() * 4)] AS region
        FROM generate_series(1, how_many)) wishes
  JOIN products USING (id)
$$;

-- One transaction of traffic: orders come, move on, and now and then are cancelled.
CREATE PROCEDURE trade() LANGUAGE sql AS $$
  CALL place_orders(3);
  UPDATE orders SET status = 'shipped' WHERE id IN (SELECT id FROM orders WHERE status = 'placed' ORDER BY id LIMIT 2);
  UPDATE orders SET status = 'delivered' WHERE id IN (SELECT id FROM orders WHERE status = 'shipped' ORDER BY id LIMIT 1);
  DELETE FROM orders WHERE id = (SELECT max(id) FROM orders) AND random() < 0.2;
$$;

CALL place_orders(20000);
ANALYZE;
