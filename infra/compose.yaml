# From the repository's root, with .env filled in (COUNTERSIGN_STAFF too) and REDIS_PASSWORD added to it:
#   docker compose -f infra/compose.yaml --env-file .env up --build
name: countersign

x-bot: &bot
  build:
    context: ..
    dockerfile: infra/Dockerfile
  env_file: ../.env
  environment:
    REDIS_URL: redis://:${REDIS_PASSWORD:?add it to .env, such as from openssl rand -hex 32}@redis:6379/0
    COUNTERSIGN_DATA_DIR: /data
    HOST: 0.0.0.0
    PORT: "3000"
  # The bot works in the repository's root, as it would without Docker, and so follows a countersign.toml there.
  working_dir: /project
  volumes:
    - data:/data
    - ..:/project:ro
    # Only its owner can read .env, and env_file has passed its values on.
    - /dev/null:/project/.env:ro
  depends_on:
    redis:
      condition: service_healthy
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  restart: unless-stopped
  stop_grace_period: 20s

services:
  bot:
    <<: *bot
    ports:
      - 127.0.0.1:3000:3000

  # It takes over when the first one dies. `--scale worker=N` adds more.
  worker:
    <<: *bot
    command: [serve, --role, worker]

  redis:
    image: redis:7.4
    command: [redis-server, /etc/redis.conf, --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    volumes:
      - ./redis.conf:/etc/redis.conf:ro
      - redis:/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep PONG]
      interval: 5s
    restart: unless-stopped

volumes:
  data:
  redis:
