-- The public calendar page is read all day and changes a few times a week. Its query calls
-- PL/pgSQL functions, so the source must run it: soon after an edit, at most every 2 seconds
-- while somebody keeps editing, and hourly in any case, since its window moves with the date.
-- OF names the tables that the functions read, which the query does not show.
--
--   psql "$FRESHET_SOURCE" -f schema.sql
--   ../../freshet run
CREATE MATERIALIZED VIEW calendar_page
  REFRESH COMPLETE ON CHANGE OF events, cancellations, venues MIN '2 seconds' MAX '1 hour'
  AS SELECT day, e.id AS event_id, headline(e) AS headline
  FROM events e, occurrences(e, current_date, current_date + 60) AS day
  WHERE e.public;

CREATE UNIQUE INDEX ON calendar_page (day, event_id);
