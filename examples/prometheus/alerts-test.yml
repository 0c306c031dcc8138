# promtool test rules alerts-test.yml
rule_files: [alerts.yml]
tests:
  - name: none fires for a standby, a deferred view, or a view that was late once
    interval: 1m
    input_series:
      - {series: 'up{job="freshet"}', values: '1x10'}
      - {series: 'freshet_role_active{job="freshet",role="sink",instance="a"}', values: '0x10'}
      - {series: 'freshet_role_active{job="freshet",role="sink",instance="b"}', values: '1x10'}
      - {series: 'freshet_view_state{job="freshet",view="v",state="failed"}', values: '0x10'}
      - {series: 'freshet_view_lag_seconds{job="freshet",view="v",timing="commit"}', values: '90x10'}
      - {series: 'freshet_view_lag_seconds{job="freshet",view="nightly",timing="deferred"}', values: '9000x10'}
      - {series: 'freshet_backlog_changes{job="freshet"}', values: '0x10'}
      - {series: 'freshet_view_refresh_failures{job="freshet",view="v"}', values: '1x10'}
      - {series: 'freshet_retries{job="freshet"}', values: '0x10'}
      - {series: 'freshet_source_held_bytes{job="freshet"}', values: '100x10'}
      - {series: 'freshet_source_limit_bytes{job="freshet"}', values: '1000x10'}
      - {series: 'freshet_data_directory_free_bytes{job="freshet"}', values: '10000000000x10'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: []

  - name: each fires once for its fault
    interval: 1m
    input_series:
      - {series: 'up{job="freshet"}', values: '0x10'}
      - {series: 'freshet_role_active{job="freshet",role="sink",instance="a"}', values: '0x10'}
      - {series: 'freshet_role_active{job="freshet",role="sink",instance="b"}', values: '0x10'}
      - {series: 'freshet_view_state{job="freshet",view="v",state="failed"}', values: '1x10'}
      - {series: 'freshet_view_lag_seconds{job="freshet",view="v",timing="commit"}', values: '90x10'}
      - {series: 'freshet_view_lag_seconds{job="freshet",view="nightly",timing="deferred"}', values: '9000x10'}
      - {series: 'freshet_backlog_changes{job="freshet"}', values: '500x10'}
      - {series: 'freshet_view_refresh_failures{job="freshet",view="v"}', values: '3x10'}
      - {series: 'freshet_retries{job="freshet"}', values: '1x10'}
      - {series: 'freshet_source_held_bytes{job="freshet"}', values: '900x10'}
      - {series: 'freshet_source_limit_bytes{job="freshet"}', values: '1000x10'}
      - {series: 'freshet_data_directory_free_bytes{job="freshet"}', values: '1000x10'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="FreshetDown"}', value: 1}
          - {labels: '{alertname="FreshetRoleMissing"}', value: 1}
          - {labels: '{alertname="FreshetViewFailed"}', value: 1}
          - {labels: '{alertname="FreshetViewBehind"}', value: 1}
          - {labels: '{alertname="FreshetRefreshesFailing"}', value: 1}
          - {labels: '{alertname="FreshetHeldBack"}', value: 1}
          - {labels: '{alertname="FreshetSourceLogLarge"}', value: 1}
          - {labels: '{alertname="FreshetDiskLow"}', value: 1}
