# An example of values, for clients on the internet. The certificate names mqtt.example.com and *.mqtt.example.com.
image: {repository: registry.example.com/skipcast}
tls: {secretName: skipcast-tls}
auth:
  acl: |
    pattern read scores/#
    pattern write telemetry/%u/#
service:
  type: LoadBalancer
  annotations: {external-dns.alpha.kubernetes.io/hostname: mqtt.example.com}
brokerServices:
  enabled: true
  annotations: {external-dns.alpha.kubernetes.io/hostname: "{pod}.mqtt.example.com"}
advertise:
  mqtt: "{pod}.mqtt.example.com:8883"
  websocket: "wss://{pod}.mqtt.example.com:8084/mqtt"
serviceMonitor: {enabled: true}
config:
  websocket: {origins: ["https://app.example.com"]}
  limits: {connections: 100000}
  kafka:
    properties: {bootstrap.servers: "kafka:9092"}
    in: [{from: scores, to: "scores/${key}", replay: 24h}]
