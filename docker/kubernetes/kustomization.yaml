# The three roles, on a Kafka cluster and databases of your own. See docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [capture.yaml, compute.yaml, sink.yaml, services.yaml]

images:
  - name: freshet
    newName: registry.example.com/freshet
    newTag: 0.1.0

configMapGenerator:
  - name: freshet
    files: [freshet.yaml, views.sql]

patches:
  - path: pod.yaml
    target:
      kind: Deployment|StatefulSet
