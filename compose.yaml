# The site on PostgreSQL and Redis. Set POSTGRES_PASSWORD, and ELEUSIS_URL once a proxy is in front.

x-eleusis: &eleusis
  build: .
  restart: unless-stopped
  volumes: ["data:/data"]
  env_file: [{path: .env, required: false}]
  environment:
    DATABASE_URL: postgres://eleusis:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD to letters and digits}@postgres/eleusis
    REDIS_URL: redis://redis:6379/0
    ELEUSIS_URL: ${ELEUSIS_URL:-http://localhost:8000}
    ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}
    OPENAI_API_KEY: ${OPENAI_API_KEY:-}

services:
  web:
    <<: *eleusis
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_started}
  referee:
    <<: *eleusis
    command: eleusis runworker
    healthcheck: {disable: true}
    depends_on:
      web: {condition: service_healthy}
  postgres:
    image: postgres:17
    command: postgres -c max_connections=400
    restart: unless-stopped
    volumes: ["postgres:/var/lib/postgresql/data"]
    environment:
      POSTGRES_USER: eleusis
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username eleusis
      interval: 2s
      retries: 30
  redis:
    image: redis:7
    restart: unless-stopped

volumes:
  data:
  postgres:
