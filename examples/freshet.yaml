# In this folder, `freshet run` finds this file and views.sql by itself:
#
#   export LIBRARY_URL=postgresql://user:password@localhost:5432/library
#   psql "$LIBRARY_URL" -f schema.sql
#   ../freshet explain views.sql
#   ../freshet run
source: ${LIBRARY_URL}
name: library
data_dir: freshet-data
http: 127.0.0.1:7710

# Without a target, the views' tables are in the source.
# target: postgresql://reporter:${REPORTS_PASSWORD}@localhost:5432/reports

# Without a cluster, Freshet runs a broker of its own.
# kafka:
#   bootstrap.servers: localhost:9092
#   security.protocol: SSL
