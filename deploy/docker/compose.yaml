# Three brokers on one machine, for trying a cluster. Build the jar as the Dockerfile says, and then, in this folder:
#   mkdir -m 700 secrets
#   for name in cluster-secret admin-token; do openssl rand -hex 32 > secrets/$name; chmod 644 secrets/$name; done
#   docker compose up --build --wait
name: skipcast

x-settings: &settings
  SKIPCAST_CLUSTER__JOIN: a:5701,b:5701,c:5701
  SKIPCAST_CLUSTER__BOOTSTRAP_SIZE: "2"
  SKIPCAST_CLUSTER__SECRET_FILE: /run/secrets/cluster-secret
  SKIPCAST_ADMIN__BIND: 0.0.0.0
  SKIPCAST_ADMIN__TOKEN_FILE: /run/secrets/admin-token
  # Only because the ports are published on loopback. Set up authentication before you widen them.
  SKIPCAST_AUTH__ALLOW_ANONYMOUS: "true"

x-broker: &broker
  build: {context: ../.., dockerfile: deploy/docker/Dockerfile}
  secrets: [cluster-secret, admin-token]
  read_only: true
  tmpfs: ["/tmp:exec"] # Kafka's compression libraries unpack there.
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  mem_limit: 1g
  stop_grace_period: 60s
  restart: unless-stopped

services:
  a:
    <<: *broker
    environment:
      <<: *settings
      SKIPCAST_NAME: a
      SKIPCAST_MQTT__ADVERTISE: 127.0.0.1:1883
      SKIPCAST_WEBSOCKET__ADVERTISE: ws://127.0.0.1:8083/mqtt
    ports: ["127.0.0.1:1883:1883", "127.0.0.1:8083:8083", "127.0.0.1:8080:8080"]
    volumes: ["a:/var/lib/skipcast"]
  b:
    <<: *broker
    environment:
      <<: *settings
      SKIPCAST_NAME: b
      SKIPCAST_MQTT__ADVERTISE: 127.0.0.1:1884
      SKIPCAST_WEBSOCKET__ADVERTISE: ws://127.0.0.1:8084/mqtt
    ports: ["127.0.0.1:1884:1883", "127.0.0.1:8084:8083", "127.0.0.1:8081:8080"]
    volumes: ["b:/var/lib/skipcast"]
  c:
    <<: *broker
    environment:
      <<: *settings
      SKIPCAST_NAME: c
      SKIPCAST_MQTT__ADVERTISE: 127.0.0.1:1885
      SKIPCAST_WEBSOCKET__ADVERTISE: ws://127.0.0.1:8085/mqtt
    ports: ["127.0.0.1:1885:1883", "127.0.0.1:8085:8083", "127.0.0.1:8082:8080"]
    volumes: ["c:/var/lib/skipcast"]

volumes:
  a: {}
  b: {}
  c: {}

secrets:
  cluster-secret: {file: secrets/cluster-secret}
  admin-token: {file: secrets/admin-token}
