# Unit tests of the rules, for `promtool test rules`. Each lists all the alerts that fire, so a rule that fires wrongly fails too.
# Broker a has the trouble. Broker b, where there is one, stays just short of it.
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: one burst of drops fires at once, and clears
    interval: 1m
    input_series:
      - {series: 'skipcast_messages_dropped_total{broker="a", reason="client_queue_full"}', values: 0x2 323x80}
      - {series: 'skipcast_messages_dropped_total{broker="b", reason="expired"}', values: 0x2 323x80}
      - {series: 'skipcast_slow_clients_disconnected_total{broker="a"}', values: 0x2 323x80}
      - {series: 'skipcast_sessions_overflowed_total{broker="c"}', values: 0x2 323x80}
    promql_expr_test:
      - expr: &firing count without (alertstate, severity, job, instance) (ALERTS{alertstate="firing"})
        eval_time: 2m
        exp_samples: []
      - expr: *firing
        eval_time: 3m
        exp_samples:
          - {labels: '{alertname="SkipcastMessagesDropped", broker="a", reason="client_queue_full"}', value: 1}
          - {labels: '{alertname="SkipcastSubscribersCutOff", broker="a"}', value: 1}
          - {labels: '{alertname="SkipcastSubscribersCutOff", broker="c"}', value: 1}
      - expr: *firing
        eval_time: 14m
        exp_samples: []
  - name: a broker is down, and another cannot route
    interval: 1m
    input_series:
      - {series: 'up{job="skipcast", instance="c:8080"}', values: 1 0x5}
      - {series: 'up{job="other", instance="d:8080"}', values: 1 0x5}
      - {series: 'skipcast_ready{broker="a"}', values: 1 0x5}
      - {series: 'skipcast_ready{broker="b"}', values: 1 0 1x4}
      - {series: 'skipcast_leader{broker="a"}', values: 1 0x5}
      - {series: 'skipcast_view_changes_total{broker="a"}', values: 0+10x6}
      - {series: 'skipcast_view_changes_total{broker="b"}', values: 0+1x6}
    promql_expr_test:
      - expr: *firing
        eval_time: 1m
        exp_samples: []
      - expr: *firing
        eval_time: 4m
        exp_samples:
          - {labels: '{alertname="SkipcastBrokerDown"}', value: 1}
          - {labels: '{alertname="SkipcastNotReady", broker="a"}', value: 1}
          - {labels: '{alertname="SkipcastNoSingleLeader"}', value: 1}
          - {labels: '{alertname="SkipcastMembershipUnstable", broker="a"}', value: 1}
  - name: a member is lost, but a restart is no loss
    interval: 1m
    input_series:
      - {series: 'skipcast_cluster_brokers{broker="a"}', values: 3 2 2 3x6 2x20}
      - {series: 'skipcast_cluster_brokers{broker="c"}', values: 3 stale 0 3x6 stale}
      - {series: 'skipcast_unreplicated{broker="a"}', values: 0 1 1 0x6 1x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 9m
        exp_samples: []
      - expr: *firing
        eval_time: 16m
        exp_samples:
          - {labels: '{alertname="SkipcastMemberLost"}', value: 1}
      - expr: *firing
        eval_time: 21m
        exp_samples:
          - {labels: '{alertname="SkipcastMemberLost"}', value: 1}
          - {labels: '{alertname="SkipcastSecondCopyMissing", broker="a"}', value: 1}
  - name: state is lost, also before the first scrape
    interval: 1m
    input_series:
      - {series: 'skipcast_state_losses_total{broker="a", instance="a"}', values: 0 1x20}
      - {series: 'skipcast_state_losses_total{broker="c", instance="c"}', values: 1x21}
      - {series: 'process_uptime_seconds{instance="c"}', values: 30+60x21}
      - {series: 'skipcast_files_mended_total{broker="a"}', values: 0x13 1x5}
    promql_expr_test:
      - expr: *firing
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="SkipcastStateLost", broker="a"}', value: 1}
          - {labels: '{alertname="SkipcastStateLost", broker="c"}', value: 1}
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="SkipcastFileDamaged", broker="a"}', value: 1}
  - name: the disk fills, while a broker that starts has no capacity yet
    interval: 1m
    input_series:
      - {series: 'skipcast_stored_bytes{broker="a"}', values: 79x6 81x6 96}
      - {series: 'skipcast_stored_capacity_bytes{broker="a"}', values: 100x14}
      - {series: 'skipcast_stored_bytes{broker="b"}', values: 0x14}
      - {series: 'skipcast_stored_capacity_bytes{broker="b"}', values: 0x14}
    promql_expr_test:
      - expr: *firing
        eval_time: 6m
        exp_samples: []
      - expr: *firing
        eval_time: 13m
        exp_samples:
          - {labels: '{alertname="SkipcastDiskFilling", broker="a"}', value: 1}
      - expr: *firing
        eval_time: 14m
        exp_samples:
          - {labels: '{alertname="SkipcastDiskFilling", broker="a"}', value: 1}
          - {labels: '{alertname="SkipcastDiskFull", broker="a"}', value: 1}
  - name: one refusal at the broker's limit fires, and a client's own only if it goes on
    interval: 1m
    input_series:
      - {series: 'skipcast_refused_wills_total{broker="a"}', values: 0x2 1x30}
      - {series: 'skipcast_refused_connection_limit_total{broker="a"}', values: 0x2 323x80}
      - {series: 'skipcast_publishes_refused_total{broker="a"}', values: 0x2 323x80}
      - {series: 'skipcast_refused_packet_size_total{broker="a"}', values: 0+60x30}
      - {series: 'skipcast_refused_packet_size_total{broker="b"}', values: 0x2 323x80}
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples: []
      - expr: *firing
        eval_time: 4m
        exp_samples:
          - {labels: '{alertname="SkipcastClientsRefused", broker="a", limit="wills"}', value: 1}
          - {labels: '{alertname="SkipcastClientsRefused", broker="a", limit="connection_limit"}', value: 1}
          - {labels: '{alertname="SkipcastPublishesRefused", broker="a"}', value: 1}
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="SkipcastRefusalsPersist", broker="a", limit="packet_size"}', value: 1}
  - name: gauges near their limits
    interval: 1m
    input_series:
      - {series: 'skipcast_connections{broker="a"}', values: 91x6}
      - {series: 'skipcast_connections{broker="b"}', values: 89x6}
      - {series: 'skipcast_limit{broker="a", setting="limits.connections"}', values: 100x6}
      - {series: 'skipcast_limit{broker="b", setting="limits.connections"}', values: 100x6}
      - {series: 'skipcast_queued_bytes{broker="a"}', values: 801x6}
      - {series: 'skipcast_limit{broker="a", setting="limits.broker-queues"}', values: 1000x6}
      - {series: 'process_files_open_files{job="skipcast"}', values: 900x6}
      - {series: 'process_files_max_files{job="skipcast"}', values: 1024x6}
    promql_expr_test:
      - expr: *firing
        eval_time: 4m
        exp_samples: []
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="SkipcastConnectionsNearLimit", broker="a"}', value: 1}
          - {labels: '{alertname="SkipcastQueuesNearLimit", broker="a"}', value: 1}
          - {labels: '{alertname="SkipcastFileDescriptorsLow"}', value: 1}
  - name: logins and rights
    interval: 1m
    input_series:
      - {series: 'skipcast_auth_reloads_failed_total{broker="a"}', values: 0x2 1x20}
      - {series: 'skipcast_logins_delayed_total{broker="a"}', values: 0x2 323x80}
      - {series: 'skipcast_connections_denied_total{broker="a", reason="unavailable"}', values: 0x2 1x20}
      - {series: 'skipcast_connections_denied_total{broker="a", reason="bad_token"}', values: 0+120x20}
      - {series: 'skipcast_connections_denied_total{broker="b", reason="wrong_password"}', values: 0+5x20}
      - {series: 'skipcast_publishes_denied_total{broker="a"}', values: 0+120x20}
      - {series: 'skipcast_subscriptions_denied_total{broker="a"}', values: 0x20}
      - {series: 'skipcast_renewals_denied_total{broker="a"}', values: 0x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples: []
      - expr: *firing
        eval_time: 3m
        exp_samples:
          - {labels: '{alertname="SkipcastAuthReloadFailed", broker="a"}', value: 1}
          - {labels: '{alertname="SkipcastLoginsThrottled", broker="a"}', value: 1}
          - {labels: '{alertname="SkipcastAuthUnavailable", broker="a", reason="unavailable"}', value: 1}
      - expr: *firing
        eval_time: 16m
        exp_samples:
          - {labels: '{alertname="SkipcastAuthReloadFailed", broker="a"}', value: 1}
          - {labels: '{alertname="SkipcastLoginsFailing", broker="a", reason="bad_token"}', value: 1}
          - {labels: '{alertname="SkipcastAccessDenied", broker="a"}', value: 1}
  - name: an out route cannot write
    interval: 1m
    input_series:
      - {series: 'skipcast_kafka_state{direction="out", route="t", state="blocked"}', values: 0x2 1x10}
      - {series: 'skipcast_kafka_state{direction="in", route="s", state="running"}', values: 1x12}
      - {series: 'skipcast_kafka_records_total{direction="out", route="t", outcome="dropped"}', values: 0x2 323x80}
      - {series: 'skipcast_kafka_records_total{direction="out", route="t", outcome="delivered"}', values: 0+60x12}
      - {series: 'skipcast_plugin_failures_total{plugin="kafka"}', values: 0x2 1+1x10}
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples: []
      - expr: *firing
        eval_time: 3m
        exp_samples:
          - {labels: '{alertname="SkipcastKafkaUndelivered", direction="out", route="t", outcome="dropped"}', value: 1}
      - expr: *firing
        eval_time: 9m
        exp_samples:
          - {labels: '{alertname="SkipcastKafkaUndelivered", direction="out", route="t", outcome="dropped"}', value: 1}
          - {labels: '{alertname="SkipcastKafkaRouteStuck", direction="out", route="t", state="blocked"}', value: 1}
          - {labels: '{alertname="SkipcastPluginFailing", plugin="kafka"}', value: 1}
  - name: in routes lose Kafka, ground and records
    interval: 1m
    input_series:
      - {series: 'skipcast_kafka_connected{broker="a"}', values: 1x2 0x15}
      - {series: 'skipcast_kafka_lag{broker="a"}', values: 20000+100x15}
      - {series: 'skipcast_kafka_lag{broker="b"}', values: 90000-100x15}
      - {series: 'skipcast_kafka_errors_total{broker="a", kind="records-deleted"}', values: 0x2 1x15}
      - {series: 'skipcast_kafka_errors_total{broker="a", kind="commit"}', values: 0x2 1x15}
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples: []
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - {labels: '{alertname="SkipcastKafkaDisconnected", broker="a"}', value: 1}
          - {labels: '{alertname="SkipcastKafkaFallingBehind", broker="a"}', value: 1}
          - {labels: '{alertname="SkipcastKafkaLogChanged", broker="a", kind="records-deleted"}', value: 1}
