# Frankie and its own Postgres. Put the variables in a file named .env beside this one: see docs/operations.md.
services:
  frankie:
    build: .
    env_file: .env
    environment:
      FRANKIE_DATABASE_URL: postgres://frankie:${POSTGRES_PASSWORD:?set it in .env}@postgres/frankie
      FRANKIE_SECRET_KEY: ${FRANKIE_SECRET_KEY:?set it in .env}
    ports: ["127.0.0.1:8080:8080"]
    depends_on:
      postgres: { condition: service_healthy }
    # Running turns get 20 s, and a write that was already sent up to 30 s more.
    stop_grace_period: 60s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: frankie
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, frankie]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  postgres:
