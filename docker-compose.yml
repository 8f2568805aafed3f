# On KurrentDB:   docker compose up -d
# On PostgreSQL:  docker compose up -d tfledger-postgres
# Secrets have no defaults. Put them in .env; docs/stores.md shows how.
name: tfledger

x-server: &server
  build: .
  init: true
  restart: unless-stopped
  # Above TFLEDGER_SHUTDOWN_SECONDS for requests, plus 20 seconds for a large state's projection.
  stop_grace_period: 50s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  networks: [default, store]

x-secrets: &secrets
  TFLEDGER_MASTER_KEY: ${TFLEDGER_MASTER_KEY:?make one with openssl rand -base64 32, and keep a copy}
  TFLEDGER_ADMIN_TOKEN: ${TFLEDGER_ADMIN_TOKEN:?make one with openssl rand -hex 32}
  # Set only while the master key is being rotated.
  TFLEDGER_NEW_MASTER_KEY:

services:
  tfledger:
    <<: *server
    environment:
      <<: *secrets
      TFLEDGER_STORE: esdb://kurrentdb:2113?tls=false
    ports: ['127.0.0.1:7780:7780']
    volumes: ['read-models:/data']
    depends_on:
      kurrentdb: { condition: service_healthy }

  # The image has its own health check. It takes no password, so it is only on the internal network.
  kurrentdb:
    image: kurrentplatform/kurrentdb:26.0.2
    restart: unless-stopped
    environment:
      KURRENTDB_CLUSTER_SIZE: 1
      KURRENTDB_INSECURE: 'true'
      KURRENTDB_RUN_PROJECTIONS: None
    networks: [store]
    volumes: ['kurrentdb:/var/lib/kurrentdb']

  tfledger-postgres:
    <<: *server
    profiles: [postgres]
    environment:
      <<: *secrets
      TFLEDGER_STORE: postgres://tfledger@postgres:5432/tfledger
      PGPASSWORD: ${POSTGRES_PASSWORD:-}
    ports: ['127.0.0.1:7781:7780']
    volumes: ['postgres-read-models:/data']
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:18.3-alpine
    profiles: [postgres]
    restart: unless-stopped
    environment:
      POSTGRES_USER: tfledger
      # The image refuses to start without one. Requiring it here would also require it for KurrentDB.
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=tfledger]
      interval: 5s
      start_period: 30s
    networks: [store]
    volumes: ['postgres:/var/lib/postgresql']

networks:
  store: { internal: true }

volumes:
  kurrentdb:
  postgres:
  read-models:
  postgres-read-models:
