# Prometheus alert rules. docs/operations/on-call.md says what to do about each fault.
groups:
  - name: qiang
    rules:
      - alert: QiangDown
        # With service discovery, a process that is gone has no series at all.
        expr: up{job="qiang"} == 0 or absent(up{job="qiang"})
        for: 1m
        labels: { severity: page }
        annotations: { summary: 'A Qiang process cannot be scraped, or none is found.' }

      - alert: QiangMysqlDown
        expr: min(qiang_mysql_up) == 0
        for: 15s
        labels: { severity: page }
        annotations: { summary: 'MySQL is away: wins are answered 202 until the journal is full.' }

      - alert: QiangRedisDown
        expr: min(qiang_redis_up) == 0
        for: 30s
        labels: { severity: page }
        annotations: { summary: 'Redis is away: claims and purchases take the direct path.' }

      - alert: QiangSettlementStuck
        expr: max(qiang_journal_age_seconds) > 15
        for: 15s
        labels: { severity: page }
        annotations: { summary: 'Admitted entries are not being committed. Is a worker running?' }

      - alert: QiangJournalFilling
        expr: max(qiang_journal_depth) > 10000
        for: 15s
        labels: { severity: warn }
        annotations: { summary: 'Settlement is slower than admission.' }

      - alert: QiangWinsSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(qiang_win_seconds_bucket[1m]))) > 1
        for: 1m
        labels: { severity: warn }
        annotations: { summary: 'One win in a hundred takes over a second.' }

      - alert: QiangSheddingLoad
        expr: sum(rate(qiang_answers_total{outcome="try_again"}[1m])) / sum(rate(qiang_answers_total[1m])) > 0.05
        for: 1m
        labels: { severity: warn }
        annotations: { summary: 'Over 5% of claims and purchases are answered 503.' }

      - alert: QiangInternalErrors
        expr: sum(increase(qiang_server_errors_total{status="500"}[5m])) > 0
        labels: { severity: warn }
        annotations: { summary: 'Requests failed with 500. The log has the stack.' }

      - alert: QiangDriftRecurring
        expr: sum(increase(qiang_drift_total[1m])) > 0
        for: 10m
        labels: { severity: warn }
        annotations: { summary: 'Gates keep being found missing or wrong. Is Redis losing data?' }

      - alert: QiangDrawOverdue
        expr: max(qiang_draw_wait_seconds) > 300
        labels: { severity: page }
        annotations: { summary: 'A raffle closed five minutes ago and is not drawn. Is drand away?' }

      - alert: QiangRefundsOwed
        expr: max(qiang_refunds_owed) > 0
        for: 6h
        labels: { severity: warn }
        annotations: { summary: 'Refunds have been owed for six hours.' }

      - alert: QiangRefundPaidTwice
        expr: sum(increase(qiang_refund_surprises_total{kind="paid_twice"}[5m])) > 0
        labels: { severity: warn }
        annotations:
          { summary: 'A refund that was already paid was reported as paid under another reference.' }

      - alert: QiangRefundGivenUp
        expr: max(qiang_refunds_given_up) > 0
        labels: { severity: warn }
        annotations: { summary: 'An automatic refund kept failing, and waits for an operator.' }

      - alert: QiangPayoutsAwaitReview
        expr: max(qiang_payouts_in_review_oldest_seconds) > 86400
        labels: { severity: warn }
        annotations: { summary: 'A payout has waited a day for an operator.' }

      - alert: QiangProviderTroubled
        expr: max by (provider) (qiang_provider_tasks_troubled) > 0
        for: 15m
        labels: { severity: warn }
        annotations: { summary: 'Calls to a payment provider keep failing.' }

      - alert: QiangStatementDiffers
        expr: max by (provider) (qiang_statement_differences) > 0
        labels: { severity: page }
        annotations: { summary: "A payment provider's books differ from ours." }

      - alert: QiangAuditFailed
        expr: max(qiang_audit_failed_subjects) > 0
        labels: { severity: page }
        annotations:
          { summary: 'A worker found stock or money that does not add up. Run the everyday audit.' }

      - alert: QiangRestored
        expr: max(qiang_restore_hold) > 0
        labels: { severity: page }
        annotations:
          { summary: 'MySQL has gone back in time, so sales and payouts are on hold. Run qiang recover.' }

      - alert: QiangStrays
        expr: max(qiang_strays_open) > 0
        labels: { severity: page }
        annotations: { summary: 'A provider has moved money that the books lack. Run qiang recover.' }

      - alert: QiangFullAuditOverdue
        expr: time() - max(qiang_full_audit_finished_timestamp_seconds) > 3 * 86400
        for: 1d
        labels: { severity: warn }
        annotations: { summary: 'The workers have not finished a full audit for days.' }

      - alert: QiangErasureStuck
        expr: max(qiang_erasures_running) > 0
        for: 6h
        labels: { severity: warn }
        annotations: { summary: 'Erasures have been running for hours. They need a worker, MySQL and Redis.' }

      - alert: QiangWebhooksBacklog
        expr: max(qiang_webhook_backlog) > 1000 and max(deriv(qiang_webhook_backlog[10m])) >= 0
        for: 10m
        labels: { severity: warn }
        annotations: { summary: 'The webhook backlog is large and not shrinking.' }

      - alert: QiangWebhooksStopped
        expr: max(qiang_webhook_stopped) == 1
        labels: { severity: page }
        annotations: { summary: 'The webhook receiver answered 410. Events wait until an operator resumes.' }
