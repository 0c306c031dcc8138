# The library of examples/, from a source through Kafka to a target. For trying Freshet out: the
# databases' passwords are public, so every port is published on loopback only.
#
#   export FRESHET_HTTP_TOKEN=$(openssl rand -hex 16)
#   docker compose --file docker/compose.yaml up --build --wait
name: freshet

x-postgres: &postgres
  image: postgres:18
  healthcheck:
    # Over TCP, which the server opens only once its first scripts have run.
    test: [CMD, pg_isready, --host, 127.0.0.1, --username, postgres]
    interval: 2s
    retries: 60

services:
  source:
    <<: *postgres
    command: [postgres, -c, wal_level=logical, -c, max_slot_wal_keep_size=10GB]
    environment:
      POSTGRES_DB: library
      POSTGRES_PASSWORD: library
    ports: ["127.0.0.1:5441:5432"]
    volumes:
      - source:/var/lib/postgresql
      - ../examples/schema.sql:/docker-entrypoint-initdb.d/schema.sql:ro

  target:
    <<: *postgres
    environment:
      POSTGRES_DB: reports
      POSTGRES_PASSWORD: reports
    ports: ["127.0.0.1:5442:5432"]
    volumes:
      - target:/var/lib/postgresql

  kafka:
    image: apache/kafka:4.1.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      # A lone broker has no replica, so it syncs each write.
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "localhost:9092"]
      interval: 10s
      retries: 12
    volumes:
      - kafka:/var/lib/kafka/data

  freshet:
    image: freshet
    pull_policy: build
    build:
      context: ..
      dockerfile: docker/Dockerfile
    depends_on:
      source: {condition: service_healthy}
      target: {condition: service_healthy}
      kafka: {condition: service_healthy}
    environment:
      FRESHET_SOURCE: postgresql://postgres:library@source/library
      FRESHET_TARGET: postgresql://postgres:reports@target/reports
      FRESHET_KAFKA: kafka:9092
      FRESHET_HTTP_TOKEN: ${FRESHET_HTTP_TOKEN:?set it to a secret of your choice}
    ports: ["127.0.0.1:7710:7710"]
    volumes:
      - freshet:/var/lib/freshet
      - ../examples/views.sql:/etc/freshet/views.sql:ro
    read_only: true
    # Native libraries are unpacked there, and loaded.
    tmpfs: ["/tmp:exec"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    stop_grace_period: 60s

volumes:
  source:
  target:
  kafka:
  freshet:
