# Kafka, Postgres, workers and a price fetcher on one machine. See docs/operations.md.
name: tickertone

x-tickertone: &tickertone
  build: .
  init: true
  restart: unless-stopped
  environment: &environment
    TICKERTONE_DB: postgresql://tickertone@postgres/tickertone
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?run make passwords}
    TICKERTONE_KAFKA_BROKERS: kafka:19092
    TICKERTONE_WORKER_HOST: 0.0.0.0 # Reachable from the other containers; no port is published.
    TICKERTONE_WORKER_PORT: 9464

services:
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://:19092,OUTSIDE://:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,OUTSIDE://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_NUM_PARTITIONS: 6
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    healthcheck:
      test: /opt/kafka/bin/kafka-broker-api-versions.sh --bootstrap-server kafka:19092 >/dev/null
      interval: 15s
      timeout: 15s
      start_period: 60s

  postgres:
    image: postgres:18
    restart: unless-stopped
    entrypoint: sh /upgrade-postgres.sh start docker-entrypoint.sh
    command: postgres -c shared_buffers=512MB -c max_wal_size=4GB
    shm_size: 256mb
    ports: ["127.0.0.1:${POSTGRES_PORT:-5432}:5432"]
    volumes:
      - postgres-18:/var/lib/postgresql
      - postgres:/postgres-17:ro
      - &script ./db/upgrade-postgres.sh:/upgrade-postgres.sh:ro
    environment: &postgres
      OLD_DATA: /postgres-17
      POSTGRES_USER: tickertone
      POSTGRES_PASSWORD: *password
    healthcheck:
      # Over TCP, which the temporary server of the first start does not listen on.
      test: pg_isready --host 127.0.0.1 --username tickertone
      interval: 5s
      start_period: 30s

  worker: # docker compose up --detach --scale worker=3
    <<: *tickertone
    command: worker
    depends_on:
      kafka: { condition: service_healthy }
      postgres: { condition: service_healthy }
    healthcheck:
      test: python -c "import urllib.request as r; r.urlopen('http://127.0.0.1:9464/readyz')"
      interval: 10s
      timeout: 5s
      start_period: 30s

  prices:
    <<: *tickertone
    command: prices fetch --every 6h
    depends_on:
      postgres: { condition: service_healthy }

  reader: # Creates the role that Grafana reads with, and exits.
    <<: *tickertone
    profiles: [grafana]
    command: grant
    restart: "no"
    environment:
      <<: *environment
      TICKERTONE_READER_PASSWORD: &reader_password ${READER_PASSWORD:?run make passwords}
    depends_on:
      postgres: { condition: service_healthy }

  grafana: # docker compose --profile grafana up --detach
    image: grafana/grafana:13.3.1
    profiles: [grafana]
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - grafana:/var/lib/grafana
      - ./db/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./db/grafana/dashboards:/etc/grafana/dashboards:ro
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run make passwords}
      TICKERTONE_READER_PASSWORD: *reader_password
    depends_on:
      reader: { condition: service_completed_successfully }

  dump-17: # This and the next move a database from Postgres 17. See CHANGELOG.md.
    image: postgres:17
    profiles: [upgrade]
    user: postgres
    entrypoint: sh /upgrade-postgres.sh dump
    volumes: ["postgres:/postgres-17", *script]
    environment: *postgres

  restore-18:
    image: postgres:18
    profiles: [upgrade]
    user: postgres
    entrypoint: sh /upgrade-postgres.sh restore
    volumes: ["postgres-18:/var/lib/postgresql", *script]
    environment: *postgres

volumes:
  grafana:
  kafka:
  postgres: # Postgres 17's, which is never deleted.
  postgres-18:
