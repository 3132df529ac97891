x-tonfall: &tonfall
  build: .
  restart: unless-stopped
  depends_on:
    kafka: { condition: service_healthy }

services:
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    healthcheck:
      test: /opt/kafka/bin/kafka-broker-api-versions.sh --bootstrap-server kafka:19092 >/dev/null
      interval: 15s
      start_period: 30s

  redis:
    image: redis:8-alpine
    restart: unless-stopped
    command: [redis-server, --save, "", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]
    ports: ["127.0.0.1:6379:6379"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 15s

  worker:
    <<: *tonfall
    ports: ["127.0.0.1:6066:6066"]
    stop_grace_period: 15s
    environment:
      TONFALL_BROKER: kafka:19092
      TONFALL_REDIS_URL: redis://redis:6379/0

  # TONFALL_DASHBOARD_TOKEN=… docker compose --profile dashboard up
  dashboard:
    <<: *tonfall
    profiles: [dashboard]
    command: [dashboard]
    ports: ["127.0.0.1:6067:6067"]
    environment:
      TONFALL_BROKER: kafka:19092
      TONFALL_DASHBOARD_TOKEN: ${TONFALL_DASHBOARD_TOKEN:-}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:6067/', timeout=5)"]
      interval: 15s

volumes:
  kafka:
