# Cases for `promtool test rules`. There is one sample a minute.
rule_files: [../../tools/package/alerts.yml]
evaluation_interval: 1m
tests:
  - name: Only a leaf that lacks more than a tenth of its due for a quarter of an hour is short
    interval: 1m
    input_series:
      - {series: 'fedq_queue_used{queue="short",resource="gpu",leaf="true"}', values: 89x20}
      - {series: 'fedq_queue_short{queue="short",resource="gpu",leaf="true"}', values: 11x20}
      - {series: 'fedq_queue_used{queue="short",resource="vcores",leaf="true"}', values: 90x20}
      - {series: 'fedq_queue_short{queue="short",resource="vcores",leaf="true"}', values: 10x20}
      - {series: 'fedq_queue_used{queue="idle",resource="gpu",leaf="true"}', values: 0x20}
      - {series: 'fedq_queue_short{queue="idle",resource="gpu",leaf="true"}', values: 0x20}
      - {series: 'fedq_queue_used{queue="served",resource="gpu",leaf="true"}', values: 0x13 100x6}
      - {series: 'fedq_queue_short{queue="served",resource="gpu",leaf="true"}', values: 100x13 0x6}
      - {series: 'fedq_queue_used{queue="churning",resource="gpu",leaf="true"}', values: 50x20}
      - {series: 'fedq_queue_short{queue="churning",resource="gpu",leaf="true"}', values: 50x6 0 50x12}
      - {series: 'fedq_queue_used{queue="unknown",resource="gpu",leaf="true"}', values: 0x20}
      - {series: 'fedq_queue_short{queue="unknown",resource="gpu",leaf="true"}', values: 100x9 stale}
      - {series: 'fedq_queue_used{queue="unknown once",resource="gpu",leaf="true"}', values: 0x20}
      - {series: 'fedq_queue_short{queue="unknown once",resource="gpu",leaf="true"}', values: 100x6 stale 100x12}
    alert_rule_test:
      - {eval_time: 14m, alertname: FedqGuaranteeNotHonoured, exp_alerts: []}
      - eval_time: 15m
        alertname: FedqGuaranteeNotHonoured
        exp_alerts:
          - exp_labels: {severity: warning, queue: short, resource: gpu, leaf: "true"}
            exp_annotations: {summary: short is waiting for gpu below its global guarantee.}
          - exp_labels: {severity: warning, queue: unknown once, resource: gpu, leaf: "true"}
            exp_annotations: {summary: unknown once is waiting for gpu below its global guarantee.}

  - name: A leaf is short in each partition on its own, and the alert names the label
    interval: 1m
    input_series:
      - {series: 'fedq_queue_used{queue="a",resource="gpu",leaf="true"}', values: 1000x20}
      - {series: 'fedq_queue_short{queue="a",resource="gpu",leaf="true"}', values: 0x20}
      - {series: 'fedq_partition_queue_used{partition="big",queue="a",resource="gpu",leaf="true"}', values: 89x20}
      - {series: 'fedq_partition_queue_short{partition="big",queue="a",resource="gpu",leaf="true"}', values: 11x6 stale 11x12}
      - {series: 'fedq_partition_queue_used{partition="ssd",queue="a",resource="gpu",leaf="true"}', values: 90x20}
      - {series: 'fedq_partition_queue_short{partition="ssd",queue="a",resource="gpu",leaf="true"}', values: 10x20}
      - {series: 'fedq_queue_used{queue="b",resource="gpu",leaf="true"}', values: 0x20}
      - {series: 'fedq_queue_short{queue="b",resource="gpu",leaf="true"}', values: 5x20}
      - {series: 'fedq_partition_queue_used{partition="big",queue="b",resource="gpu",leaf="true"}', values: 200x20}
      - {series: 'fedq_partition_queue_unlabelled{partition="big",queue="b",resource="gpu",leaf="true"}', values: 200x20}
      - {series: 'fedq_partition_queue_short{partition="big",queue="b",resource="gpu",leaf="true"}', values: 5x20}
    alert_rule_test:
      - {eval_time: 14m, alertname: FedqGuaranteeNotHonoured, exp_alerts: []}
      - eval_time: 15m
        alertname: FedqGuaranteeNotHonoured
        exp_alerts:
          - exp_labels: {severity: warning, partition: big, queue: a, resource: gpu, leaf: "true"}
            exp_annotations: {summary: a is waiting for gpu below its global guarantee in the partition big.}
          - exp_labels: {severity: warning, partition: big, queue: b, resource: gpu, leaf: "true"}
            exp_annotations: {summary: b is waiting for gpu below its global guarantee in the partition big.}
          - exp_labels: {severity: warning, queue: b, resource: gpu, leaf: "true"}
            exp_annotations: {summary: b is waiting for gpu below its global guarantee.}

  - name: One failed poll is no alert, and an alert lasts from stale through down
    interval: 1m
    input_series:
      - {series: 'fedq_sub_cluster_state{sub_cluster="east",state="fresh"}', values: 1 1 0 1x8}
      - {series: 'fedq_sub_cluster_state{sub_cluster="east",state="down"}', values: 0x11}
      - {series: 'fedq_sub_cluster_state{sub_cluster="west",state="fresh"}', values: 1 0x8 1 1}
      - {series: 'fedq_sub_cluster_state{sub_cluster="west",state="down"}', values: 0x5 1x3 0 0}
    alert_rule_test:
      - {eval_time: 2m, alertname: FedqResourceManagerStale, exp_alerts: []}
      - eval_time: 3m
        alertname: FedqResourceManagerStale
        exp_alerts: &west
          - exp_labels: {severity: warning, sub_cluster: west, state: fresh}
            exp_annotations: {summary: There is no fresh data from west. /v1/subclusters has the cause.}
      - {eval_time: 6m, alertname: FedqResourceManagerStale, exp_alerts: *west}
      - {eval_time: 10m, alertname: FedqResourceManagerStale, exp_alerts: []}

  - name: Only errors that outlast one audit count
    interval: 1m
    input_series:
      - {series: 'fedq_audit_findings{sub_cluster="east",severity="error"}', values: 2x20}
      - {series: 'fedq_audit_findings{severity="error"}', values: 1x20}
      - {series: 'fedq_audit_findings{sub_cluster="west",severity="error"}', values: 1x9 0x10}
      - {series: 'fedq_audit_findings{sub_cluster="west",severity="warning"}', values: 5x20}
      - {series: 'fedq_partition_audit_findings{partition="gpu",sub_cluster="west",severity="error"}', values: 1x20}
      - {series: 'fedq_partition_audit_findings{partition="ssd",sub_cluster="west",severity="note"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 9m, alertname: FedqAuditFailing, exp_alerts: []}
      - eval_time: 15m
        alertname: FedqAuditFailing
        exp_alerts:
          - exp_labels: {severity: warning, sub_cluster: east}
            exp_annotations: {summary: The audit finds errors in east. /v1/subclusters lists them.}
          - exp_labels: {severity: warning}
            exp_annotations: {summary: The audit finds errors in the federation. /v1/subclusters lists them.}
          - exp_labels: {severity: warning, sub_cluster: west, partition: gpu}
            exp_annotations: {summary: The audit finds errors in the partition gpu of west. /v1/subclusters lists them.}

  - name: Each way in which the config differs from the federation is named, if it outlasts one audit
    interval: 1m
    input_series:
      - {series: 'fedq_audit_findings_by_kind{sub_cluster="a",kind="same-rm",severity="error"}', values: 1x20}
      - {series: 'fedq_audit_findings_by_kind{sub_cluster="b",kind="swapped-id",severity="error"}', values: 1x20}
      - {series: 'fedq_audit_findings_by_kind{sub_cluster="c",kind="missing-sub-cluster",severity="warning"}', values: 1x20}
      - {series: 'fedq_audit_findings_by_kind{sub_cluster="d",kind="unknown-sub-cluster",severity="warning"}', values: 1x20}
      - {series: 'fedq_audit_findings_by_kind{kind="router-unreadable",severity="warning"}', values: 1x20}
      - {series: 'fedq_audit_findings_by_kind{sub_cluster="e",kind="unknown-sub-cluster",severity="warning"}', values: 1x9 stale}
      - {series: 'fedq_audit_findings_by_kind{sub_cluster="f",kind="trees-differ",severity="warning"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 9m, alertname: FedqSubClustersDiffer, exp_alerts: []}
      - eval_time: 15m
        alertname: FedqSubClustersDiffer
        exp_alerts:
          - exp_labels: {severity: warning, kind: same-rm, sub_cluster: a}
            exp_annotations: {summary: "The config may not match the federation: same-rm for a. /v1/subclusters has the finding."}
          - exp_labels: {severity: warning, kind: swapped-id, sub_cluster: b}
            exp_annotations: {summary: "The config may not match the federation: swapped-id for b. /v1/subclusters has the finding."}
          - exp_labels: {severity: warning, kind: missing-sub-cluster, sub_cluster: c}
            exp_annotations: {summary: "The config may not match the federation: missing-sub-cluster for c. /v1/subclusters has the finding."}
          - exp_labels: {severity: warning, kind: unknown-sub-cluster, sub_cluster: d}
            exp_annotations: {summary: "The config may not match the federation: unknown-sub-cluster for d. /v1/subclusters has the finding."}
          - exp_labels: {severity: warning, kind: router-unreadable}
            exp_annotations: {summary: "The config may not match the federation: router-unreadable. /v1/subclusters has the finding."}

  - name: The service's own faults
    interval: 1m
    input_series:
      - {series: 'fedq_ready{job="fedq",instance="well"}', values: 0 1x9}
      - {series: 'up{job="fedq",instance="well"}', values: 1x10}
      - {series: 'fedq_solve_failed{instance="well"}', values: 0x10}
      - {series: 'fedq_reload_failed{instance="well"}', values: 0x10}
      - {series: 'fedq_ready{job="fedq",instance="empty"}', values: 0x10}
      - {series: 'up{job="fedq",instance="gone"}', values: 0x10}
      - {series: 'up{job="other",instance="stranger"}', values: 0x10}
      - {series: 'fedq_solve_failed{instance="stuck"}', values: 1x10}
      - {series: 'fedq_reload_failed{instance="typo"}', values: 1x10}
    alert_rule_test:
      - eval_time: 5m
        alertname: FedqNotReady
        exp_alerts:
          - exp_labels: {severity: critical, job: fedq, instance: empty}
            exp_annotations: {summary: "empty has no solution, or cannot be scraped."}
          - exp_labels: {severity: critical, job: fedq, instance: gone}
            exp_annotations: {summary: "gone has no solution, or cannot be scraped."}
      - eval_time: 5m
        alertname: FedqSolveFailing
        exp_alerts:
          - exp_labels: {severity: warning, instance: stuck}
            exp_annotations: {summary: "stuck cannot solve, and serves an earlier allocation."}
      - eval_time: 5m
        alertname: FedqReloadFailed
        exp_alerts:
          - exp_labels: {severity: warning, instance: typo}
            exp_annotations: {summary: "typo still has its old config or token. /v1/subclusters has the cause."}
