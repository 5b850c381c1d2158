admin:
  bind: 0.0.0.0
  token-file: /run/secrets/skipcast/admin-token
auth:
  password-file: /run/secrets/skipcast/passwd
cluster:
  bootstrap-size: 2
  join:
  - skipcast-peers:5701
  secret-file: /run/secrets/skipcast/cluster-secret
