{{- if .Values.serviceMonitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ .Release.Name }}
  {{- with .Values.serviceMonitor.labels }}
  labels: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {app.kubernetes.io/name: {{ .Release.Name | quote }}, app.kubernetes.io/component: peers}
  endpoints:
    - port: admin
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval }}
      authorization:
        credentials: {name: {{ include "skipcast.secretName" . }}, key: admin-token}
      relabelings:
        # A pod keeps its name through a restart, but not its address.
        - {sourceLabels: [__meta_kubernetes_pod_name], targetLabel: instance}
{{- end }}
