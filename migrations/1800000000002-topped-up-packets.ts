import type { MigrationInterface, QueryRunner } from 'typeorm';
import { addColumns } from './steps';

/** Notes on a packet how much topped-up money paid for it. */
export class ToppedUpPackets1800000000002 implements MigrationInterface {
  up(runner: QueryRunner): Promise<void> {
    return addColumns(runner, { packets: { toppedUp: 'BIGINT' } });
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward: restore a backup instead.'));
  }
}
