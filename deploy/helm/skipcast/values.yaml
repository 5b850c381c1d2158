# docs/deployment.md explains the chart. Its objects are named after the release.

# Three or more, since two cannot always fail over.
replicas: 3

image:
  repository: skipcast
  tag: "" # Left out, the chart's appVersion.
  pullSecrets: [] # Such as [{name: registry}].

# Settings of docs/configuration.md, such as kafka or limits. A change restarts the brokers in turn.
config: {}

auth:
  # The Secret with the keys cluster-secret, admin-token and passwd. All its keys are files in /run/secrets/skipcast.
  secretName: "" # Left out, the release's name.
  # Turn this off if clients sign in by other means, such as config.auth.jwt.
  passwords: true
  # The text of an ACL file. A change needs no restart. With none, every user may read and write every topic.
  acl: ""

tls:
  # A Secret of the type kubernetes.io/tls. With it, clients use TLS on 8883 and 8084, and the plain ports are closed.
  secretName: ""

# Where placement sends clients. {pod} stands for the broker's pod. Left out, they work only inside Kubernetes.
advertise:
  mqtt: "" # Such as "{pod}.mqtt.example.com:8883".
  websocket: "" # Such as "wss://{pod}.mqtt.example.com:8084/mqtt".

# The service that leads to any broker.
service:
  type: ClusterIP
  annotations: {}

# A service for each broker, named as its pod. {pod} may stand in the annotations.
brokerServices:
  enabled: false
  type: LoadBalancer
  annotations: {}

# How strictly the brokers are spread evenly: DoNotSchedule or ScheduleAnyway.
spread:
  hosts: DoNotSchedule
  zones: ScheduleAnyway

# The peers that the network policy lets in.
networkPolicy:
  # Left out, everyone if a service leads outside, and otherwise the pods with the label RELEASE-client: "true".
  clients: []
  admin:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}

# For the Prometheus Operator. The job is named after the release.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

storage:
  size: 10Gi
  className: ""

# The heap is half of the memory limit.
resources:
  requests: {cpu: "1", memory: 2Gi}
  limits: {memory: 2Gi}

# More than config.drain.timeout, and the 5 s that a broker waits before it drains.
terminationGracePeriodSeconds: 60

# These go into the pod as they are.
env: []
volumes: []
volumeMounts: []
podAnnotations: {}
nodeSelector: {}
tolerations: []
