# Made from the Helm chart by deploy/helm/render.
# For clients.
apiVersion: v1
kind: Service
metadata:
  name: skipcast
spec:
  type: ClusterIP
  selector: {app.kubernetes.io/name: "skipcast"}
  ports:
    - {name: mqtt, port: 1883, targetPort: mqtt}
    - {name: websocket, port: 8083, targetPort: websocket}
---
# For brokers, which must find each other before any is ready, and for Prometheus.
apiVersion: v1
kind: Service
metadata:
  name: skipcast-peers
  labels: {app.kubernetes.io/name: "skipcast", app.kubernetes.io/component: peers}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: "skipcast"}
  ports:
    - {name: cluster, port: 5701, targetPort: cluster}
    - {name: link, port: 5801, targetPort: link}
    - {name: admin, port: 8080, targetPort: admin}
