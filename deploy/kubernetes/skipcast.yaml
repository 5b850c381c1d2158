cluster:
  join: ["skipcast-peers:5701"]
  bootstrap-size: 2
  secret-file: /run/secrets/skipcast/cluster-secret
admin:
  bind: 0.0.0.0
  token-file: /run/secrets/skipcast/admin-token
auth:
  password-file: /run/secrets/skipcast/passwd
