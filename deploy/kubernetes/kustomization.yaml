# Push the image and name it below. Then:
#   kubectl create secret generic skipcast \
#     --from-literal=cluster-secret="$(openssl rand -hex 32)" --from-literal=admin-token="$(openssl rand -hex 32)"
#   kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [statefulset.yaml, services.yaml, policies.yaml]
images:
  - {name: skipcast, newName: skipcast, newTag: latest}
# The map's name holds a hash of the file, so a change of settings restarts the brokers in turn.
configMapGenerator:
  - {name: skipcast, files: [skipcast.yaml]}
