# Made from the Helm chart by deploy/helm/render.
# The cluster port has no authentication of its own, so use a network plugin that enforces this.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: skipcast
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: "skipcast"}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: cluster}, {port: link}]
      from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: "skipcast"}
    - ports: [{port: mqtt}, {port: websocket}]
      from:
        - podSelector:
            matchLabels: {skipcast-client: "true"}
    - ports: [{port: admin}]
      from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: monitoring
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: skipcast
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: "skipcast"}
