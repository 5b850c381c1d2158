{{- define "skipcast.selector" -}}
{app.kubernetes.io/name: {{ .Release.Name | quote }}}
{{- end }}

{{- define "skipcast.secretName" -}}
{{ .Values.auth.secretName | default .Release.Name | quote }}
{{- end }}

{{- define "skipcast.mqttPort" }}{{ if .Values.tls.secretName }}8883{{ else }}1883{{ end }}{{ end }}

{{- define "skipcast.websocketPort" }}{{ if .Values.tls.secretName }}8084{{ else }}8083{{ end }}{{ end }}

{{- define "skipcast.clientPorts" -}}
- {name: mqtt, port: {{ include "skipcast.mqttPort" . }}, targetPort: mqtt}
- {name: websocket, port: {{ include "skipcast.websocketPort" . }}, targetPort: websocket}
{{- end }}

{{/* Not empty if a service leads outside Kubernetes. */}}
{{- define "skipcast.exposed" }}
{{- $each := .Values.brokerServices }}
{{- if or (ne .Values.service.type "ClusterIP") (and $each.enabled (ne $each.type "ClusterIP")) }}true{{ end }}
{{- end }}

{{/* The advertised addresses, as variables. A certificate cannot name a pod's IP address, so TLS takes its DNS name. */}}
{{- define "skipcast.advertise" }}
{{- $mqtt := .Values.advertise.mqtt }}
{{- $websocket := .Values.advertise.websocket }}
{{- if and (include "skipcast.exposed" .) (not (and $mqtt $websocket)) }}
{{- fail "a service leads outside Kubernetes, where clients cannot reach a pod's address: set advertise.mqtt and advertise.websocket" }}
{{- end }}
{{- if .Values.tls.secretName }}
{{- $host := printf "{pod}.%s-peers.%s.svc" .Release.Name .Release.Namespace }}
{{- $mqtt = $mqtt | default (printf "%s:8883" $host) }}
{{- $websocket = $websocket | default (printf "wss://%s:8084/mqtt" $host) }}
{{- end }}
{{- range $name, $address := dict "MQTT" $mqtt "WEBSOCKET" $websocket }}
{{- if $address }}
- name: SKIPCAST_{{ $name }}__ADVERTISE
  value: {{ replace "{pod}" "$(SKIPCAST_NAME)" $address | quote }}
{{- end }}
{{- end }}
{{- end }}

{{/* The brokers' settings, less those that follow from their number, so that scaling restarts none of them. */}}
{{- define "skipcast.settings" }}
{{- $own := dict "mqtt" (list "port" "tls-port" "advertise") "websocket" (list "port" "tls-port" "advertise") "admin" (list "port" "tls") "cluster" (list "port" "link-port" "zone") }}
{{- range $section, $keys := $own }}
{{- range $keys }}
{{- if hasKey (get $.Values.config $section | default dict) . }}
{{- fail (printf "the chart sets %s.%s itself: take it out of config" $section .) }}
{{- end }}
{{- end }}
{{- end }}
{{- $auth := dict }}
{{- if .Values.auth.passwords }}{{ $_ := set $auth "password-file" "/run/secrets/skipcast/passwd" }}{{ end }}
{{- if .Values.auth.acl }}{{ $_ := set $auth "acl-file" "/etc/skipcast/acl" }}{{ end }}
{{- $settings := dict
  "cluster" (dict "join" (list (printf "%s-peers:5701" .Release.Name)) "secret-file" "/run/secrets/skipcast/cluster-secret")
  "admin" (dict "bind" "0.0.0.0" "token-file" "/run/secrets/skipcast/admin-token") }}
{{- if $auth }}{{ $_ := set $settings "auth" $auth }}{{ end }}
{{- if .Values.tls.secretName }}
{{- $_ := set $settings "mqtt" (dict "port" "off" "tls-port" 8883) }}
{{- $_ := set $settings "websocket" (dict "port" "off" "tls-port" 8084) }}
{{- $_ := set $settings "tls" (dict "certificate-file" "/run/secrets/tls/tls.crt" "key-file" "/run/secrets/tls/tls.key") }}
{{- end }}
{{- mergeOverwrite $settings (deepCopy .Values.config) | toYaml }}
{{- end }}
