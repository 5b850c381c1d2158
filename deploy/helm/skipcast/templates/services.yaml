# For clients.
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
  {{- with .Values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector: {{ include "skipcast.selector" . }}
  ports: {{- include "skipcast.clientPorts" . | nindent 4 }}
---
# For brokers, which must find each other before any is ready, and for Prometheus.
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-peers
  labels: {app.kubernetes.io/name: {{ .Release.Name | quote }}, app.kubernetes.io/component: peers}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{ include "skipcast.selector" . }}
  ports:
    - {name: cluster, port: 5701, targetPort: cluster}
    - {name: link, port: 5801, targetPort: link}
    - {name: admin, port: 8080, targetPort: admin}
{{- if .Values.brokerServices.enabled }}
{{- range until (int .Values.replicas) }}
{{- $pod := printf "%s-%d" $.Release.Name . }}
---
# For the clients that placement sends to this broker, which it may do before the readiness probe has passed.
apiVersion: v1
kind: Service
metadata:
  name: {{ $pod }}
  {{- with $.Values.brokerServices.annotations }}
  annotations:
    {{- range $name, $value := . }}
    {{ $name }}: {{ toString $value | replace "{pod}" $pod | quote }}
    {{- end }}
  {{- end }}
spec:
  type: {{ $.Values.brokerServices.type }}
  publishNotReadyAddresses: true
  selector: {statefulset.kubernetes.io/pod-name: {{ $pod }}}
  ports: {{- include "skipcast.clientPorts" $ | nindent 4 }}
{{- end }}
{{- end }}
