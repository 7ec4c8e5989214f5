# Tiergate, PostgreSQL and a TLS proxy on one host. See docs/operations.md.
name: tiergate

services:
  gateway:
    build:
      context: ..
      args: {PACKAGE: .}  # ".[voice]" also transcribes voice notes.
    restart: unless-stopped
    env_file: .env
    volumes:
      - ./tiergate.yaml:/data/tiergate.yaml:ro
      - gateway:/data
    depends_on:
      postgres: {condition: service_healthy}
    networks: [front, back]
    stop_grace_period: 45s  # Longer than the drain.

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: tiergate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?fill it in, in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, tiergate]
      interval: 5s
      retries: 20
    networks: [back]

  caddy:
    image: caddy:2
    restart: unless-stopped
    environment:
      DOMAIN: ${DOMAIN:?fill it in, in .env}
    # IPv4 only: Docker would pass IPv6 visitors on to this network all under one address.
    ports: ["0.0.0.0:80:80", "0.0.0.0:443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - caddy:/data
    networks:
      front: {ipv4_address: 172.30.0.2}  # `proxies` in tiergate.yaml names it.

networks:
  front:
    ipam:
      config:
        - {subnet: 172.30.0.0/24, gateway: 172.30.0.1, ip_range: 172.30.0.128/25}
  back:
    internal: true

volumes:
  gateway:
  postgres:
  caddy:
