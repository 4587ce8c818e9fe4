# Prometheus alert rules for `fedq serve`. They expect the scrape job to be named fedq.
groups:
  - name: fedq
    rules:
      # It lacks more than a tenth of what it is owed; less is churn. The service leaves out what it does not
      # know, and the 3 minutes keep one failed poll from starting the quarter of an hour again.
      - alert: FedqGuaranteeNotHonoured
        expr: 9 * last_over_time(fedq_queue_short[3m]) > fedq_queue_used
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.queue }} is waiting for {{ $labels.resource }} below its global guarantee."
      - alert: FedqResourceManagerStale
        expr: fedq_sub_cluster_state{state="fresh"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "There is no fresh data from {{ $labels.sub_cluster }}. /v1/subclusters has the cause."
      - alert: FedqAuditFailing
        expr: fedq_audit_findings{severity="error"} > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The queue metrics of {{ or $labels.sub_cluster `the federation` }} fail the audit."
      - alert: FedqNotReady
        expr: fedq_ready == 0 or up{job="fedq"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has no solution, or cannot be scraped."
      - alert: FedqSolveFailing
        expr: fedq_solve_failed == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot solve, and serves an earlier allocation."
      - alert: FedqReloadFailed
        expr: fedq_reload_failed == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} still has its old config or token. /v1/subclusters has the cause."
