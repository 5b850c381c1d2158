apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: skipcast
spec:
  replicas: 3
  serviceName: skipcast-peers
  # After a full stop, no broker is ready until the others are back, so they must not wait for each other to start.
  podManagementPolicy: Parallel
  minReadySeconds: 10
  selector:
    matchLabels: {app.kubernetes.io/name: skipcast}
  template:
    metadata:
      labels: {app.kubernetes.io/name: skipcast}
    spec:
      terminationGracePeriodSeconds: 60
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
          whenUnsatisfiable: DoNotSchedule
          labelSelector:
            matchLabels: {app.kubernetes.io/name: skipcast}
      containers:
        - name: skipcast
          image: skipcast
          args: [serve, --config, /etc/skipcast/skipcast.yaml]
          env:
            - name: SKIPCAST_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: SKIPCAST_ADVERTISE
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
          ports:
            - {name: mqtt, containerPort: 1883}
            - {name: websocket, containerPort: 8083}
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
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/skipcast}
            - {name: config, mountPath: /etc/skipcast, readOnly: true}
            - {name: secrets, mountPath: /run/secrets/skipcast, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: config, configMap: {name: skipcast}}
        - {name: secrets, secret: {secretName: skipcast}}
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 10Gi}}
