# Prometheus rules. They expect the brokers of one cluster in a scrape job called skipcast.
groups:
  - name: skipcast
    rules:
      - alert: SkipcastBrokerDown
        expr: up{job="skipcast"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer. Check its process and its log."
      - alert: SkipcastNotReady
        expr: skipcast_ready == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Broker {{ $labels.broker }} does not route. `skipcast status` says what it waits for."
      - alert: SkipcastNoSingleLeader
        expr: sum by (job) (skipcast_leader) != 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The cluster has {{ $value }} leaders. More than one means that it is split."
      - alert: SkipcastStateLost
        expr: increase(skipcast_state_losses_total[10m]) > 0 or (skipcast_state_losses_total > 0 and on (job, instance) process_uptime_seconds < 600)
        labels: {severity: critical}
        annotations:
          summary: "Broker {{ $labels.broker }} found stored state missing. Its log says whose."
      - alert: SkipcastMembershipUnstable
        expr: increase(skipcast_view_changes_total[15m]) > 20
        labels: {severity: warning}
        annotations:
          summary: "Brokers keep leaving and joining. Look for long pauses or a failing network."
      - alert: SkipcastMessagesDropped
        expr: rate(skipcast_messages_dropped_total{reason=~".*_full"}[5m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Broker {{ $labels.broker }} drops messages ({{ $labels.reason }}). Find the slow subscribers, or raise the limit."
      - alert: SkipcastClientsRefused
        expr: rate(skipcast_refused_connection_limit_total[5m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Broker {{ $labels.broker }} is at limits.connections. Add a broker, or raise the limit."
      - alert: SkipcastFileDescriptorsLow
        expr: process_files_open_files{job="skipcast"} / process_files_max_files > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is running out of file descriptors. Raise its limit."
      - alert: SkipcastPluginFailing
        expr: rate(skipcast_plugin_failures_total[5m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Plugin {{ $labels.plugin }} keeps failing on broker {{ $labels.broker }}. See its log."
      - alert: SkipcastKafkaDisconnected
        expr: skipcast_kafka_connected == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Broker {{ $labels.broker }} does not hear Kafka on route {{ $labels.route }}."
      - alert: SkipcastKafkaFallingBehind
        expr: skipcast_kafka_lag > 10000 and deriv(skipcast_kafka_lag[10m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Route {{ $labels.route }} is {{ $value }} records behind on broker {{ $labels.broker }}, and losing ground."
