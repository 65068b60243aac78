# Settings go in a file `.env` beside this one: see docs/deploying.md.

x-linger: &linger
  build: .
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    LINGER_SECRET_KEY: ${LINGER_SECRET_KEY:?put the output of `openssl rand -hex 32` in .env}
    DATABASE_URL: postgres://linger:${POSTGRES_PASSWORD:?put the output of `openssl rand -hex 32` in .env}@postgres/linger
    REDIS_URL: redis://redis:6379/0
    # The port is open only to this machine and to Caddy, which replaces any forwarding header it is sent.
    FORWARDED_ALLOW_IPS: "*"
  volumes:
    - data:/data
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

x-worker-health: &worker-health
  test: ["CMD-SHELL", "find /data/worker-$$(hostname) -mmin -1 | grep -q ."]
  start_period: 30s

services:
  web:
    <<: *linger
    command: serve --host 0.0.0.0 --processes 2 --no-worker
    ports:
      - 127.0.0.1:8000:8000

  short-worker:
    <<: *linger
    command: worker --lane short
    healthcheck: *worker-health

  long-worker:
    <<: *linger
    command: worker --lane long
    healthcheck: *worker-health

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: linger
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "linger"]
      interval: 5s

  # It only wakes workers, so it keeps nothing.
  redis:
    image: redis:7
    restart: unless-stopped
    command: ["redis-server", "--save", ""]
    healthcheck:
      test: ["CMD", "redis-cli", "ping"]
      interval: 5s

  caddy:
    image: caddy:2
    profiles: [https]
    restart: unless-stopped
    command: caddy reverse-proxy --from ${LINGER_PUBLIC_URL:-localhost} --to web:8000
    ports:
      - 80:80
      - 443:443
    volumes:
      - certificates:/data
    depends_on:
      web: { condition: service_healthy }

volumes:
  data:
  postgres:
  certificates:
