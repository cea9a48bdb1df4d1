import type { MigrationInterface, QueryRunner } from 'typeorm';
import { addColumns } from './steps';

const ASCII = 'CHARACTER SET ascii COLLATE ascii_bin';
const TRACEPARENT = `VARCHAR(55) ${ASCII}`;

/** Adds the request's id to the action log, and a trace to the rows whose work goes on later. */
export class Traces1800300000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await addColumns(runner, {
      actions: { requestId: 'VARBINARY(128)' },
      orders: { trace: TRACEPARENT },
      provider_tasks: { trace: TRACEPARENT },
      events: { traces: `TEXT ${ASCII}` },
    });
    const found = (await runner.query(`SHOW INDEX FROM actions WHERE Key_name = 'by_request'`)) as unknown[];
    if (found.length === 0) await runner.query('ALTER TABLE actions ADD KEY by_request (requestId, id)');
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward: restore a backup instead.'));
  }
}
