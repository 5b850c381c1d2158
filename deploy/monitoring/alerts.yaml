# Prometheus rules. They expect the brokers of one cluster in a scrape job called skipcast.
# A rule on increase() with no "for" fires on a single event, and lasts for as long as its window.
# After a change: promtool test rules alerts-test.yaml
groups:
  - name: skipcast-cluster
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
      # A broker that has left service discovery too is not "down", so only the others can tell.
      - alert: SkipcastMemberLost
        expr: max by (job) (max_over_time(skipcast_cluster_brokers[6h])) - max by (job) (skipcast_cluster_brokers) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The cluster is {{ $value }} short of the brokers that it had. Replace them, or silence this if you scaled in."
      - alert: SkipcastMembershipUnstable
        expr: increase(skipcast_view_changes_total[15m]) > 20
        labels: {severity: warning}
        annotations:
          summary: "Brokers keep leaving and joining. Look for long pauses or a failing network."

  - name: skipcast-storage
    rules:
      - alert: SkipcastStateLost
        expr: increase(skipcast_state_losses_total[10m]) > 0 or (skipcast_state_losses_total > 0 and on (job, instance) process_uptime_seconds < 600)
        labels: {severity: critical}
        annotations:
          summary: "Broker {{ $labels.broker }} found stored state missing. Its log says whose."
      - alert: SkipcastSecondCopyMissing
        expr: skipcast_unreplicated == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Broker {{ $labels.broker }} has the only copy of some state. Do not stop it, and check the other brokers and their disks."
      - alert: SkipcastDiskFilling
        expr: skipcast_stored_bytes > 0.8 * skipcast_stored_capacity_bytes
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Broker {{ $labels.broker }} has used 80% of its room to store. Look for abandoned sessions, or add room."
      - alert: SkipcastDiskFull
        expr: skipcast_stored_bytes > 0.95 * skipcast_stored_capacity_bytes
        labels: {severity: critical}
        annotations:
          summary: "Broker {{ $labels.broker }} has used 95% of its room to store. When it is full, it refuses what must be stored."
      - alert: SkipcastFileDamaged
        expr: increase(skipcast_files_mended_total[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Broker {{ $labels.broker }} mended a damaged file. Check its disk."

  - name: skipcast-clients
    rules:
      - alert: SkipcastMessagesDropped
        expr: increase(skipcast_messages_dropped_total{reason=~"client_queue_full|broker_queues_full|storage_full|damaged"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Broker {{ $labels.broker }} dropped messages ({{ $labels.reason }}). Its log names the limit or the file."
      - alert: SkipcastSubscribersCutOff
        expr: increase(skipcast_slow_clients_disconnected_total[10m]) > 0 or increase(skipcast_sessions_overflowed_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Broker {{ $labels.broker }} cut off subscribers that did not keep up."
      - alert: SkipcastPublishesRefused
        expr: increase(skipcast_publishes_refused_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Broker {{ $labels.broker }} refused publishes. Check its disk and its Kafka routes."
      # increase() drops a metric's name, so the refusals need a label to stay apart.
      - record: limit:skipcast_refusals:total
        expr: label_replace({__name__=~"skipcast_refused_.+_total"}, "limit", "$1", "__name__", "skipcast_refused_(.+)_total")
      # These limits are the whole broker's, so they turn away clients that did nothing wrong.
      - alert: SkipcastClientsRefused
        expr: increase(limit:skipcast_refusals:total{limit=~"connection_limit|connect_rate|partial_packets|auth_queue|connack_timeout|session_memory|wills|retained_bytes|stored_bytes"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Broker {{ $labels.broker }} refused clients at a limit ({{ $labels.limit }}). Add a broker, or raise the limit."
      - alert: SkipcastRefusalsPersist
        expr: rate(limit:skipcast_refusals:total[5m]) > 0.1
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "Broker {{ $labels.broker }} keeps refusing clients ({{ $labels.limit }}). Its log says which."
      - alert: SkipcastConnectionsNearLimit
        expr: skipcast_connections > ignoring (setting) 0.9 * skipcast_limit{setting="limits.connections"}
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Broker {{ $labels.broker }} is at 90% of limits.connections."
      - alert: SkipcastQueuesNearLimit
        expr: skipcast_queued_bytes > ignoring (setting) 0.8 * skipcast_limit{setting="limits.broker-queues"}
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Broker {{ $labels.broker }} is at 80% of limits.broker-queues. Find the slow subscribers."
      - alert: SkipcastFileDescriptorsLow
        expr: process_files_open_files{job="skipcast"} / process_files_max_files > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is running out of file descriptors. Raise its limit."

  - name: skipcast-auth
    rules:
      - alert: SkipcastAuthReloadFailed
        expr: increase(skipcast_auth_reloads_failed_total[1h]) > 0
        labels: {severity: critical}
        annotations:
          summary: "Broker {{ $labels.broker }} could not load a password, ACL or key file, and kept the old one. Its log has the line."
      - alert: SkipcastAuthUnavailable
        expr: increase(skipcast_connections_denied_total{reason=~"unavailable|plugin_failed"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Broker {{ $labels.broker }} could not check logins ({{ $labels.reason }})."
      - alert: SkipcastLoginsFailing
        expr: rate(skipcast_connections_denied_total[5m]) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Broker {{ $labels.broker }} keeps denying logins ({{ $labels.reason }})."
      - alert: SkipcastLoginsThrottled
        expr: increase(skipcast_logins_delayed_total[10m]) > 0
        labels: {severity: info}
        annotations:
          summary: "Broker {{ $labels.broker }} slows down an address whose logins fail. Someone may be guessing passwords."
      - alert: SkipcastAccessDenied
        expr: rate(skipcast_publishes_denied_total[5m]) + rate(skipcast_subscriptions_denied_total[5m]) + rate(skipcast_renewals_denied_total[5m]) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Broker {{ $labels.broker }} keeps denying publishes, subscriptions or token renewals. Check the access rules."

  - name: skipcast-plugins
    rules:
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
      - alert: SkipcastKafkaRouteStuck
        expr: skipcast_kafka_state{state=~"blocked|no-topic|open-transaction|shared-group"} == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.direction }} route {{ $labels.route }} is in the state {{ $labels.state }} on broker {{ $labels.broker }}. `skipcast status` gives the cause."
      - alert: SkipcastKafkaFallingBehind
        expr: skipcast_kafka_lag > 10000 and deriv(skipcast_kafka_lag[10m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Route {{ $labels.route }} is {{ $value }} records behind on broker {{ $labels.broker }}, and losing ground."
      - alert: SkipcastKafkaUndelivered
        expr: increase(skipcast_kafka_records_total{outcome=~"dropped|dead-lettered"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.direction }} route {{ $labels.route }} {{ $labels.outcome }} records on broker {{ $labels.broker }}. Its log says why."
      - alert: SkipcastKafkaLogChanged
        expr: increase(skipcast_kafka_errors_total{kind=~"records-deleted|log-rewound|topic-recreated"}[1h]) > 0
        labels: {severity: critical}
        annotations:
          summary: "Route {{ $labels.route }} could not go on where it left off ({{ $labels.kind }}), so subscribers may have missed records."
