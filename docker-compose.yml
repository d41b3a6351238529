# Put POSTGRES_PASSWORD and REDIS_PASSWORD in a file named .env first; see docs/deployment.md.
name: foilsmith

x-hardened: &hardened
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  cap_drop: [ALL]
  logging:
    driver: local # it rotates

x-health: &health
  interval: 30s
  timeout: 20s
  retries: 3
  start_period: 60s

x-foilsmith: &foilsmith
  <<: *hardened
  build: .
  init: true
  env_file:
    - path: foilsmith.env # any other settings
      required: false
  environment: &environment
    FOILSMITH_DATABASE_URL: postgresql://foilsmith@postgres:5432/foilsmith
    PGPASSWORD: ${POSTGRES_PASSWORD:?put one in .env}
    FOILSMITH_BROKER_URL: redis://:${REDIS_PASSWORD:?put one in .env}@redis:6379/0
    FOILSMITH_LOG_FORMAT: json
  extra_hosts: ["host.docker.internal:host-gateway"] # for a chat server on the host, such as Ollama
  depends_on: &stores
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

x-worker: &worker
  <<: *foilsmith
  stop_grace_period: 60s # to hand its chunk back
  healthcheck:
    <<: *health
    test: [CMD, foilsmith, health, worker]

services:
  web:
    <<: *foilsmith
    command: [foilsmith, web]
    ports:
      - ${WEB_ADDRESS:-127.0.0.1:8000}:8000
    volumes:
      - web:/data
    healthcheck:
      <<: *health
      test: [CMD, foilsmith, health, web]

  sweeper:
    <<: *foilsmith
    command: [foilsmith, sweeper]
    volumes:
      - sweeper:/data
    healthcheck:
      <<: *health
      test: [CMD, foilsmith, health, sweeper]

  worker:
    <<: *worker
    profiles: [""] # only without the gpu profile, since all workers must have the same author
    command: [foilsmith, worker, --device, cpu]
    volumes:
      - worker:/data
      - models:/models

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build:
      context: .
      args:
        TORCH_INDEX: ""
    command: [foilsmith, worker, --device, cuda]
    volumes:
      - gpu-worker:/data
      - models:/models
    environment:
      <<: *environment
      FOILSMITH_CHAT__URL: http://author:8000/v1
      FOILSMITH_CHAT__MODEL: &author ${AUTHOR:-openai/gpt-oss-20b}
      FOILSMITH_CHAT__CONCURRENCY: ${AUTHOR_CONCURRENCY:-16}
    depends_on:
      <<: *stores
      author: { condition: service_healthy }
    deploy: &gpu
      resources:
        reservations:
          devices:
            - { driver: nvidia, device_ids: ["${GPU:-0}"], capabilities: [gpu] }

  author:
    <<: *hardened
    profiles: [gpu]
    image: vllm/vllm-openai:v0.11.0
    user: "10001"
    shm_size: 2gb
    # It leaves some of the GPU's memory to the worker.
    command: [--model, *author, --max-model-len, "49152", --gpu-memory-utilization, "0.8"]
    environment:
      HF_HOME: /models
      HOME: /tmp
      USER: foilsmith
      VLLM_NO_USAGE_STATS: "1"
    volumes:
      - models:/models
    deploy: *gpu
    healthcheck:
      <<: *health
      start_period: 60m # its first start downloads the model
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8000/health"]

  postgres:
    <<: *hardened
    image: postgres:15-bookworm
    user: postgres
    shm_size: 256mb
    environment:
      POSTGRES_USER: foilsmith
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put one in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *health
      interval: 5s
      # Over TCP: on its first start a temporary server answers on the socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, foilsmith]

  redis:
    <<: *hardened
    image: redis:7-bookworm
    user: redis
    # Nothing is saved: the backlog is in PostgreSQL, and a lost message is sent again.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?put one in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?put one in .env}
    healthcheck:
      <<: *health
      interval: 5s
      test: [CMD, redis-cli, -e, ping]

volumes:
  postgres:
  models:
  web:
  sweeper:
  worker:
  gpu-worker:
