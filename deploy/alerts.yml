# Prometheus alert rules. They expect the workers to be scraped as the job "tonfall".
groups:
  - name: tonfall
    rules:
      - alert: TonfallDown
        expr: up{job="tonfall"} == 0 or absent(up{job="tonfall"})
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "A worker does not answer. Its last log line names the cause." }
      - alert: TonfallStalled
        expr: time() - tonfall_last_progress_timestamp_seconds > 120
        labels: { severity: critical }
        annotations: { summary: "A worker makes no progress. Check the broker and the output topic." }
      - alert: TonfallNotInGroup
        expr: tonfall_ready == 0
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "A worker is outside its consumer group." }
      - alert: TonfallFallingBehind
        expr: sum(tonfall_lag) > 10000 and sum(deriv(tonfall_lag[10m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "The backlog keeps growing. Add processes." }
      - alert: TonfallDeadLetters
        expr: sum(rate(tonfall_records_total{outcome="dead_letter"}[10m])) / sum(rate(tonfall_records_total[10m])) > 0.01
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "Over 1% of records cannot be read. tonfall_dead_letters_total has the causes." }
      - alert: TonfallSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(tonfall_latency_seconds_bucket[10m]))) > 10
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "Posts wait over ten seconds for their label." }
