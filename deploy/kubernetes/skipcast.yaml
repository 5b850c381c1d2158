cluster:
  join: ["skipcast-peers:5701"]
  bootstrap-size: 2
  secret-file: /run/secrets/skipcast/cluster-secret
admin:
  bind: 0.0.0.0
  token-file: /run/secrets/skipcast/admin-token
auth:
  # Only the network policy keeps other pods out. Set up authentication before you expose the service.
  allow-anonymous: true
