# The pods share the tasks. Each keeps its RocksDB, so that a restart restores nothing from Kafka.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: freshet-compute
  labels: {app.kubernetes.io/name: freshet, app.kubernetes.io/component: compute}
spec:
  replicas: 2
  serviceName: freshet-pods
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: freshet, app.kubernetes.io/component: compute}
  template:
    metadata:
      labels: {app.kubernetes.io/name: freshet, app.kubernetes.io/component: compute}
    spec:
      containers:
        - name: freshet
          image: freshet
          args: [run, --role, compute]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: freshet-compute
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: freshet, app.kubernetes.io/component: compute}
