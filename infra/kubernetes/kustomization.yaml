# Name your image below, and put the settings in a Secret. It needs REDIS_URL, COUNTERSIGN_SECRET and COUNTERSIGN_STAFF:
#   kubectl create secret generic countersign --from-env-file=.env
#   kubectl apply -k infra/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [policy.yaml, ingress.yaml, worker.yaml]
images:
  - name: countersign
    newName: countersign
    newTag: 0.1.0
