# Made from the Helm chart by deploy/helm/render.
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
    matchLabels: {app.kubernetes.io/name: "skipcast"}
  template:
    metadata:
      labels: {app.kubernetes.io/name: "skipcast"}
      annotations:
        checksum/settings: "e142d097d93fd7b68e5f1058ad6ea81008449575da8b55e13864480aca1fde17"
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
          # Nodes that cannot run a broker, such as the control plane's, must not count as empty.
          nodeTaintsPolicy: Honor
          labelSelector:
            matchLabels: {app.kubernetes.io/name: "skipcast"}
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
          nodeTaintsPolicy: Honor
          labelSelector:
            matchLabels: {app.kubernetes.io/name: "skipcast"}
      containers:
        - name: skipcast
          image: skipcast:0.1.0
          args: [serve, --config, /etc/skipcast/skipcast.yaml]
          env:
            - name: SKIPCAST_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: SKIPCAST_ADVERTISE
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            # Kubernetes 1.35 and later copy this label from the node. Without it, the zone is unset.
            - name: SKIPCAST_CLUSTER__ZONE
              valueFrom: {fieldRef: {fieldPath: "metadata.labels['topology.kubernetes.io/zone']"}}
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
            limits:
              memory: 2Gi
            requests:
              cpu: "1"
              memory: 2Gi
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
        - {name: secrets, secret: {secretName: "skipcast"}}
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 10Gi}}
