import { Injectable } from '@nestjs/common';
import { Cron, CronExpression } from '@nestjs/schedule';
import { present } from '../collections';
import { Database } from '../database/database';
import { isDuplicateKey } from '../database/errors';
import type { Sql, Tx } from '../database/sql';
import { Answer } from '../http/answer';
import { newId } from '../ids';
import { Refusal, refuse, type Result } from '../refusal';
import type { IdempotencyKey } from './idempotency-key';

const KEPT_DAYS = 31;
const PURGE_BATCH = 5_000;
const PURGE_BATCHES_PER_RUN = 100;

export interface Creation<T> {
  /** Creates the resource under the given id. */
  create(tx: Tx, id: string): Promise<Result<T>>;
  /** Reads the resource that an earlier request created. */
  find(sql: Sql, id: string): Promise<T>;
}

@Injectable()
export class Idempotency {
  constructor(private readonly database: Database) {}

  /** The key commits with the effect. A concurrent repeat waits on the key's row, and a refusal frees it. */
  once<T>(key: IdempotencyKey, creation: Creation<T>): Promise<Result<Answer<T>>> {
    return this.database.transaction(async (tx) => {
      const id = newId(tx.now);
      if (await this.take(tx, [key], [id])) {
        const created = await creation.create(tx, id);
        return created instanceof Refusal ? created : new Answer(201, created);
      }
      const [first] = await tx.rows<{ fingerprint: string; resourceId: string }>(
        'SELECT fingerprint, resourceId FROM idempotency_keys WHERE scope = ? AND idempotencyKey = ?',
        [key.scope, key.key],
      );
      if (present(first).fingerprint !== key.fingerprint()) return refuse('idempotency_key_reused');
      return new Answer(200, await creation.find(tx, present(first).resourceId));
    });
  }

  /**
   * Creates the resources of several requests in one transaction, provided that every key is new and none
   * is refused. Otherwise it changes nothing and returns nothing, and each request must use `once`.
   */
  async allNew<T>(
    keys: IdempotencyKey[],
    create: (tx: Tx, ids: string[]) => Promise<Result<T>>,
  ): Promise<T | undefined> {
    const created = await this.database.transaction(async (tx) => {
      const ids = keys.map(() => newId(tx.now));
      return (await this.take(tx, keys, ids)) ? create(tx, ids) : refuse('idempotency_key_reused');
    });
    return created instanceof Refusal ? undefined : created;
  }

  @Cron(CronExpression.EVERY_MINUTE, { waitForCompletion: true })
  async purge(): Promise<void> {
    for (let batch = 0; batch < PURGE_BATCHES_PER_RUN; batch++) {
      const purged = await this.database.session((sql) =>
        sql.run(
          'DELETE FROM idempotency_keys WHERE createdAt < ? - INTERVAL ? DAY ORDER BY createdAt LIMIT ?',
          [sql.now, KEPT_DAYS, PURGE_BATCH],
        ),
      );
      if (purged < PURGE_BATCH) return;
    }
  }

  private async take(tx: Tx, keys: IdempotencyKey[], ids: string[]): Promise<boolean> {
    const rows = keys.map((each, index) => [each.scope, each.key, each.fingerprint(), ids[index], tx.now]);
    try {
      await tx.run(
        'INSERT INTO idempotency_keys (scope, idempotencyKey, fingerprint, resourceId, createdAt) VALUES ?',
        [rows],
      );
      return true;
    } catch (error) {
      if (isDuplicateKey(error)) return false;
      throw error;
    }
  }
}
