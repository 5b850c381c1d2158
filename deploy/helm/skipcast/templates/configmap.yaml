{{- $majority := dict "cluster" (dict "bootstrap-size" (add1 (div .Values.replicas 2))) -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  {{- with .Values.auth.acl }}
  acl: {{ quote . }}
  {{- end }}
  skipcast.yaml: |
    {{- include "skipcast.settings" . | fromYaml | mergeOverwrite $majority | toYaml | nindent 4 }}
