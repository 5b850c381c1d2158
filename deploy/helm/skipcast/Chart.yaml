apiVersion: v2
name: skipcast
description: A clustered MQTT broker that pushes Kafka topics to very many clients
version: 0.1.0
appVersion: 0.1.0
