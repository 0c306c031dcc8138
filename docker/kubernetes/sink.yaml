# One pod writes the targets, and the other stands by. What they know is in the targets.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: freshet-sink
  labels: {app.kubernetes.io/name: freshet, app.kubernetes.io/component: sink}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: freshet, app.kubernetes.io/component: sink}
  template:
    metadata:
      labels: {app.kubernetes.io/name: freshet, app.kubernetes.io/component: sink}
    spec:
      containers:
        - name: freshet
          image: freshet
          args: [run, --role, sink]
      volumes:
        - name: data
          emptyDir: {}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: freshet-sink
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: freshet, app.kubernetes.io/component: sink}
