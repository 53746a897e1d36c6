# cp .env.example .env && docker compose up
name: catalog-service

services:
  nginx:
    image: nginx:1.28-alpine
    ports:
      # Not HOST: compose prefers the shell's variables to .env, and tcsh and conda export that one.
      - '${PUBLISH_ADDRESS:-127.0.0.1}:${PORT:-3000}:8080'
    volumes:
      - ./deploy/nginx:/etc/nginx:ro
    networks: [front]
    depends_on:
      catalog: { condition: service_healthy }
    healthcheck:
      test: [CMD, wget, -q, --spider, 'http://127.0.0.1:8080/health/proxy']
      interval: 10s
    restart: unless-stopped

  catalog:
    build: .
    entrypoint: [sh, with-admin-token.sh, node, dist/main.js]
    deploy:
      replicas: 3
    env_file: .env
    environment:
      # The HOST and PORT in .env are addresses outside the containers.
      HOST: 0.0.0.0
      PORT: 3000
      REPLICA_ID: '' # Each replica takes its container's host name.
      DATA_DIR: /app/data
      DATABASE_URL: mysql://catalog:${MYSQL_PASSWORD:?copy .env.example to .env}@mysql:3306/catalog
      REDIS_URL: redis://redis:6379
      MYSQL_ROOT_PASSWORD: '' # In .env, but no business of a replica's.
      BINLOG: ${BINLOG:-true}
    volumes:
      - token:/app/data
    networks: [front, back]
    depends_on:
      mysql: { condition: service_healthy }
      redis: { condition: service_healthy }
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    init: true
    stop_grace_period: 30s # A replica gives running requests 20 s.
    restart: unless-stopped

  mysql:
    image: mysql:8.4
    # Durable commits and a row binlog are this version's defaults.
    command:
      [--max-connections=500, --binlog-expire-logs-seconds=604800, --innodb-redo-log-capacity=1G]
    environment:
      MYSQL_DATABASE: catalog
      MYSQL_USER: catalog
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:?copy .env.example to .env}
      MYSQL_ROOT_PASSWORD: ${MYSQL_ROOT_PASSWORD:?copy .env.example to .env}
      MYSQL_ROOT_HOST: localhost
    volumes:
      - mysql:/var/lib/mysql
      - ./deploy/mysql:/docker-entrypoint-initdb.d:ro
    networks: [back]
    healthcheck:
      # Over TCP: the temporary server of the first start listens only on its socket.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1, --silent]
      interval: 5s
      start_period: 120s
    restart: unless-stopped

  redis:
    image: redis:8-alpine
    command: [redis-server, --maxmemory, 256mb, --maxmemory-policy, volatile-lru]
    volumes:
      - redis:/data
    networks: [back]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
    restart: unless-stopped

networks:
  front:
  back:
    internal: true # MySQL and Redis have no route to or from other machines.

volumes:
  mysql:
  redis:
  token:
