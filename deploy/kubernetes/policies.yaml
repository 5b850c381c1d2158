apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: skipcast
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: skipcast}
---
# The cluster port has no authentication of its own, so use a network plugin that enforces this.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: skipcast
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: skipcast}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: skipcast}
      ports: [{port: cluster}, {port: link}]
    - from:
        - podSelector:
            matchLabels: {skipcast-client: "true"}
      ports: [{port: mqtt}, {port: websocket}]
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports: [{port: admin}]
