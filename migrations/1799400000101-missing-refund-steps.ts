import type { MigrationInterface, QueryRunner } from 'typeorm';

interface FailedRefund {
  id: string;
  userId: string;
  subjectId: string;
  note: string | null;
}

/** Mends the refunds that a process of 0.1.0, which knew no steps, changed while it served beside a newer one. */
export class MissingRefundSteps1799400000101 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await undoLateCompletions(runner);
    const failed = (await runner.query(
      `SELECT id, userId, subjectId, note FROM refunds WHERE status = 'failed'`,
    )) as FailedRefund[];
    for (const refund of failed) await storeFailure(runner, refund);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward: restore a backup instead.'));
  }
}

/** It completed a refund again on a late retry, with a reference that had failed. That money is still owed. */
async function undoLateCompletions(runner: QueryRunner): Promise<void> {
  const failures = (await runner.query(
    `SELECT refundId, reference FROM refund_steps WHERE status = 'failed' AND reference IS NOT NULL`,
  )) as { refundId: string; reference: string }[];
  for (const { refundId, reference } of failures)
    await runner.query(
      `UPDATE refunds SET status = 'failed', reference = NULL, completedAt = NULL
       WHERE id = ? AND status = 'completed' AND reference = ?`,
      [refundId, reference],
    );
}

/** It left a failure in the refund's own row, with no time. */
async function storeFailure(
  runner: QueryRunner,
  { id, userId, subjectId, note }: FailedRefund,
): Promise<void> {
  const steps = (await runner.query(
    'SELECT number, status FROM refund_steps WHERE userId = ? AND refundId = ? ORDER BY number',
    [userId, id],
  )) as { status: string }[];
  if (steps.at(-1)?.status === 'failed') return;
  await runner.query(
    'INSERT INTO refund_steps (userId, refundId, subjectId, number, status, note) VALUES (?)',
    [[userId, id, subjectId, steps.length + 1, 'failed', note]],
  );
}
