# ToolingTest checks that no test context uses any of this.
skipcast:
  mqtt.port: 1883
  data-dir: target/production-data
  cluster:
    join: ["127.0.0.1:5701", "127.0.0.1:5702"]
    bootstrap-size: 2
