# Prometheus alert rules for `fedq serve`. They expect the scrape job to be named fedq.
groups:
  - name: fedq
    rules:
      # It lacks more than a tenth of what it is owed; less is churn. The service leaves out what it does not
      # know, and the 3 minutes keep one failed poll from starting the quarter of an hour again.
      - alert: FedqGuaranteeNotHonoured
        expr: >-
          9 * last_over_time(fedq_queue_short[3m]) > (fedq_queue_used - fedq_queue_unlabelled or fedq_queue_used)
          or 9 * last_over_time(fedq_partition_queue_short[3m])
          > (fedq_partition_queue_used - fedq_partition_queue_unlabelled or fedq_partition_queue_used)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.queue }} is waiting for {{ $labels.resource }} below its global
            guarantee{{ with $labels.partition }} in the partition {{ . }}{{ end }}.
      - alert: FedqResourceManagerStale
        expr: fedq_sub_cluster_state{state="fresh"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "There is no fresh data from {{ $labels.sub_cluster }}. /v1/subclusters has the cause."
      - alert: FedqAuditFailing
        expr: fedq_audit_findings{severity="error"} > 0 or fedq_partition_audit_findings{severity="error"} > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            The audit finds errors in {{ with $labels.partition }}the partition {{ . }} of {{ end -}}
            {{ or $labels.sub_cluster `the federation` }}. /v1/subclusters lists them.
      # It takes two audits in a row, so a sub-cluster or a Router that restarts is no alert.
      - alert: FedqSubClustersDiffer
        expr: fedq_audit_findings_by_kind{kind=~"same-rm|swapped-id|missing-sub-cluster|unknown-sub-cluster|router-unreadable"} > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            The config may not match the federation: {{ $labels.kind }}{{ with $labels.sub_cluster }} for {{ . }}{{ end }}.
            /v1/subclusters has the finding.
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
