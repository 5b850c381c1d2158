# One broker on loopback. docs/configuration.md lists every setting.
bind: 127.0.0.1
data-dir: /var/lib/skipcast
plugins:
  dir: /opt/skipcast/plugins
