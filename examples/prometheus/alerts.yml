# Give each pipeline a job of its own, whose name starts with "freshet". Fit the limits to your needs.
groups:
  - name: freshet
    rules:
      - alert: FreshetDown
        expr: up{job=~"freshet.*"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer"
          description: While no process captures, the source keeps its log and the views grow stale.

      - alert: FreshetRoleMissing
        expr: max by (job, role) (freshet_role_active) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No process plays the role {{ $labels.role }}"
          description: See the logs of the processes that were given it.

      - alert: FreshetViewFailed
        expr: freshet_view_state{state="failed"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The view {{ $labels.view }} has failed"
          description: Its table is held at its last good state. The dashboard and freshet status say why.

      - alert: FreshetViewBehind
        expr: freshet_view_lag_seconds{timing="commit"} > 60 and on (job) freshet_backlog_changes > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The view {{ $labels.view }} is over a minute behind in {{ $labels.target }}"
          description: See whether the backlog shrinks, and whether the target is slow.

      - alert: FreshetRefreshesFailing
        expr: freshet_view_refresh_failures >= 3
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "The refreshes of {{ $labels.view }} keep failing"
          description: See its last refreshes in the dashboard.

      - alert: FreshetHeldBack
        expr: freshet_retries > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "A fault is being retried, or a role has no process"
          description: The dashboard and freshet status name it.

      - alert: FreshetSourceLogLarge
        expr: freshet_source_held_bytes > 10 * 1024 ^ 3 or freshet_source_held_bytes > 0.8 * freshet_source_limit_bytes
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The source holds much log for Freshet"
          description: It can fill the source's disk or, past its limit, force a reload.

      - alert: FreshetDiskLow
        expr: freshet_data_directory_free_bytes < 5 * 1024 ^ 3
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The data directory of {{ $labels.instance }} has under 5 GiB left"
          description: Give it more room, or trim the logs with freshet purge.
