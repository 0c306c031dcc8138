# What the pods of all three roles share. It is a patch, so its own kind and name do not count.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # Freshet gives itself 45 s to stop in good order.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: freshet}
          matchLabelKeys: [app.kubernetes.io/component]
      containers:
        - name: freshet
          envFrom:
            # FRESHET_SOURCE, FRESHET_TARGET and FRESHET_HTTP_TOKEN
            - secretRef: {name: freshet}
          ports:
            - {name: http, containerPort: 7710}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          # A heap of 1 GiB, RocksDB, Java's own, and room for a command beside them.
          resources:
            requests: {cpu: 500m, memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/freshet, readOnly: true}
            - {name: data, mountPath: /var/lib/freshet}
            - {name: temp, mountPath: /tmp}
      volumes:
        - name: settings
          configMap: {name: freshet}
        - name: temp
          emptyDir: {}
