apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ .Release.Name }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{ include "skipcast.selector" . }}
---
# The cluster port has no authentication of its own, so use a network plugin that enforces this.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ .Release.Name }}
spec:
  podSelector:
    matchLabels: {{ include "skipcast.selector" . }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: cluster}, {port: link}]
      from:
        - podSelector:
            matchLabels: {{ include "skipcast.selector" . }}
    - ports: [{port: mqtt}, {port: websocket}]
      {{- if .Values.networkPolicy.clients }}
      from: {{- toYaml .Values.networkPolicy.clients | nindent 8 }}
      {{- else if not (include "skipcast.exposed" .) }}
      from:
        - podSelector:
            matchLabels: { {{- .Release.Name }}-client: "true"}
      {{- end }}
    {{- /* An empty "from" would let everyone in. */}}
    {{- with .Values.networkPolicy.admin }}
    - ports: [{port: admin}]
      from: {{- toYaml . | nindent 8 }}
    {{- end }}
