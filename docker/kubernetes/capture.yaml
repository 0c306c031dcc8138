# One pod reads the source, and the other stands by. What they know is in Kafka.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: freshet-capture
  labels: {app.kubernetes.io/name: freshet, app.kubernetes.io/component: capture}
spec:
  replicas: 2
  # A standby that takes over keeps the views that were last applied, so a rolling update would
  # leave a changed views.sql unread.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: freshet, app.kubernetes.io/component: capture}
  template:
    metadata:
      labels: {app.kubernetes.io/name: freshet, app.kubernetes.io/component: capture}
    spec:
      containers:
        - name: freshet
          image: freshet
          args: [run, --role, capture]
      volumes:
        - name: data
          emptyDir: {}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: freshet-capture
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: freshet, app.kubernetes.io/component: capture}
