apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  serviceName: {{ .Release.Name }}-peers
  # After a full stop, no broker is ready until the others are back, so they must not wait for each other to start.
  podManagementPolicy: Parallel
  minReadySeconds: 10
  selector:
    matchLabels: {{ include "skipcast.selector" . }}
  template:
    metadata:
      labels: {{ include "skipcast.selector" . }}
      annotations:
        checksum/settings: {{ include "skipcast.settings" . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      terminationGracePeriodSeconds: {{ .Values.terminationGracePeriodSeconds }}
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: {{ .Values.spread.hosts }}
          # Nodes that cannot run a broker, such as the control plane's, must not count as empty.
          nodeTaintsPolicy: Honor
          labelSelector:
            matchLabels: {{ include "skipcast.selector" . }}
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: {{ .Values.spread.zones }}
          nodeTaintsPolicy: Honor
          labelSelector:
            matchLabels: {{ include "skipcast.selector" . }}
      {{- with .Values.nodeSelector }}
      nodeSelector: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.tolerations }}
      tolerations: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets: {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: skipcast
          image: {{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
          args: [serve, --config, /etc/skipcast/skipcast.yaml]
          env:
            - name: SKIPCAST_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: SKIPCAST_ADVERTISE
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            # Kubernetes 1.35 and later copy this label from the node. Without it, the zone is unset.
            - name: SKIPCAST_CLUSTER__ZONE
              valueFrom: {fieldRef: {fieldPath: "metadata.labels['topology.kubernetes.io/zone']"}}
            {{- with include "skipcast.advertise" . }}
            {{- trim . | nindent 12 }}
            {{- end }}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: mqtt, containerPort: {{ include "skipcast.mqttPort" . }}}
            - {name: websocket, containerPort: {{ include "skipcast.websocketPort" . }}}
            - {name: admin, containerPort: 8080}
            - {name: cluster, containerPort: 5701}
            - {name: link, containerPort: 5801}
          startupProbe:
            httpGet: {path: /health/live, port: admin}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /health/live, port: admin}
            timeoutSeconds: 5
            failureThreshold: 6
          # A change of membership pauses a broker briefly, which must not take it out of the service.
          readinessProbe:
            httpGet: {path: /health/ready, port: admin}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 4
          lifecycle:
            # Gives the service time to stop sending new clients.
            preStop: {exec: {command: [sleep, "5"]}}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/skipcast}
            - {name: config, mountPath: /etc/skipcast, readOnly: true}
            - {name: secrets, mountPath: /run/secrets/skipcast, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            {{- if .Values.tls.secretName }}
            - {name: tls, mountPath: /run/secrets/tls, readOnly: true}
            {{- end }}
            {{- with .Values.volumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - {name: config, configMap: {name: {{ .Release.Name }}}}
        - {name: secrets, secret: {secretName: {{ include "skipcast.secretName" . }}}}
        - {name: tmp, emptyDir: {}}
        {{- with .Values.tls.secretName }}
        - {name: tls, secret: {secretName: {{ quote . }}}}
        {{- end }}
        {{- with .Values.volumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources: {requests: {storage: {{ .Values.storage.size }}}}
