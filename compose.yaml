# Triplesift on PostgreSQL and Redis. docs/deployment.md explains it.
x-triplesift: &triplesift
  build: .
  restart: unless-stopped
  init: true
  environment:
    DATABASE_URL: postgresql://triplesift@database/triplesift
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    REDIS_URL: redis://redis
    TRIPLESIFT_URL: ${TRIPLESIFT_URL:-}
    TRIPLESIFT_PROXY: ${TRIPLESIFT_PROXY:-}
  volumes:
    - home:/data
  depends_on:
    database:
      condition: service_healthy
    redis:
      condition: service_started

services:
  web:
    <<: *triplesift
    command: serve --host 0.0.0.0 --workers 0
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/healthz")
  worker:
    <<: *triplesift
    command: worker
  ranker:
    <<: *triplesift
    command: worker --queue quick
  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: triplesift
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username triplesift
      interval: 2s
      retries: 30
  redis:
    image: redis:7
    restart: unless-stopped
    # Jobs live in the database, so Redis needs no disk.
    command: redis-server --save ""

volumes:
  home:
  database:
