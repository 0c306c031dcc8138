# The dashboard and the commands. Any role could serve them, but capture needs no detour.
apiVersion: v1
kind: Service
metadata:
  name: freshet
  labels: {app.kubernetes.io/name: freshet}
spec:
  selector: {app.kubernetes.io/name: freshet, app.kubernetes.io/component: capture}
  ports:
    - {name: http, port: 7710, targetPort: http}
---
# Every pod, for scraping /metrics.
apiVersion: v1
kind: Service
metadata:
  name: freshet-pods
  labels: {app.kubernetes.io/name: freshet}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: freshet}
  ports:
    - {name: http, port: 7710, targetPort: http}
