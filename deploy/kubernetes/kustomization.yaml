# Push the image and name it below. Then:
#   skipcast passwd passwd USER
#   kubectl create secret generic skipcast --from-file=passwd \
#     --from-literal=cluster-secret="$(openssl rand -hex 32)" --from-literal=admin-token="$(openssl rand -hex 32)"
#   kubectl apply -k deploy/kubernetes
# The network policy lets in the pods of this namespace that have the label skipcast-client: "true".
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [statefulset.yaml, services.yaml, policies.yaml]
images:
  - {name: skipcast, newName: skipcast, newTag: latest}
# The map's name holds a hash of the file, so a change of settings restarts the brokers in turn.
configMapGenerator:
  - {name: skipcast, files: [skipcast.yaml]}
