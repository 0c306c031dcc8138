-- A town's calendar: events repeat, and single dates may be called off.
CREATE TABLE venues (id int PRIMARY KEY, name text NOT NULL);
CREATE TABLE events (
  id int PRIMARY KEY,
  title text NOT NULL,
  venue_id int NOT NULL REFERENCES venues,
  first_day date NOT NULL,
  every_days int CHECK (every_days > 0),
  public boolean NOT NULL DEFAULT true
);
CREATE TABLE cancellations (event_id int REFERENCES events, day date, PRIMARY KEY (event_id, day));

-- The days in a period on which an event takes place.
CREATE FUNCTION occurrences(event events, since date, until date) RETURNS SETOF date
LANGUAGE plpgsql STABLE AS $$
DECLARE
  next_day date := event.first_day;
BEGIN
  WHILE next_day <= until LOOP
    IF next_day >= since
        AND NOT EXISTS (SELECT FROM cancellations c WHERE (c.event_id, c.day) = (event.id, next_day)) THEN
      RETURN NEXT next_day;
    END IF;
    next_day := next_day + event.every_days; -- NULL ends the loop.
  END LOOP;
END $$;

CREATE FUNCTION headline(event events) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN event.title || ' at ' || (SELECT name FROM venues WHERE id = event.venue_id);
END $$;

INSERT INTO venues VALUES (1, 'the library'), (2, 'the harbour');
INSERT INTO events VALUES
  (1, 'Story hour', 1, current_date - 30, 7, true),
  (2, 'Fish market', 2, current_date + 1, 14, true),
  (3, 'Regatta', 2, current_date + 20, NULL, true),
  (4, 'Staff meeting', 1, current_date, 7, false);
