import { Injectable } from '@nestjs/common';
import { IsNull, LessThanOrEqual, Or } from 'typeorm';
import { idsOf, RepositoryOf, Sql, Tx } from '../platform';
import { OFFERS_AFTER_END_MS, Raffle } from '../seckill';

const UNDRAWN =
  'raffles r FORCE INDEX (by_draw) STRAIGHT_JOIN sales s ON s.id = r.id WHERE r.drawnAt IS NULL AND s.closedAt IS NULL';

const NEEDS = {
  beacon: 'r.listHash IS NOT NULL AND r.beacon IS NULL',
  tickets: '(r.listHash IS NULL OR r.beacon IS NOT NULL)',
};

/** A step of a draw either asks drand for the beacon, or reads the tickets to hash or rank them. */
export type DrawWork = keyof typeof NEEDS;

@Injectable()
export class RafflesRepository extends RepositoryOf(Raffle) {
  /** The raffles past their close whose next step is due, and is of this kind. */
  async due(sql: Sql, work: DrawWork, limit: number): Promise<string[]> {
    const statement = `SELECT r.id FROM ${UNDRAWN} AND s.raffleClosesAt <= ? AND (r.resumeAt IS NULL OR r.resumeAt <= ?)
      AND ${NEEDS[work]} ORDER BY r.resumeAt LIMIT ?`;
    return idsOf(await sql.rows(statement, [sql.now, sql.now, limit]));
  }

  /** How long the raffle that closed first has waited for its draw. */
  async longestWaitMs(sql: Sql): Promise<number> {
    const [first] = await sql.rows<{ at: Date | null }>(`SELECT MIN(s.raffleClosesAt) AS at FROM ${UNDRAWN}`);
    return Math.max(sql.now.getTime() - (first?.at ?? sql.now).getTime(), 0);
  }

  /** Leases a raffle until `resumeAt`, and returns whether this worker got it. */
  async lease(sql: Sql, id: string, resumeAt: Date): Promise<boolean> {
    const isDue = Or(IsNull(), LessThanOrEqual(sql.now));
    return (await sql.use(this.table).update({ id, resumeAt: isDue }, { resumeAt })).affected === 1;
  }

  /** It travels with the commit, so the row is locked only for that long. */
  queueRenewal(tx: Tx, id: string, resumeAt: Date): void {
    tx.queueUpdate<Pick<Raffle, 'id' | 'resumeAt'>>(Raffle, [{ id, resumeAt }], ['resumeAt']);
  }

  async putOff(sql: Sql, id: string, changes: { resumeAt: Date; trouble: string }): Promise<void> {
    await sql.use(this.table).update({ id, drawnAt: IsNull() }, changes);
  }

  /** The sales that seem to have a free unit and a waiting ticket. Each is checked again under its lock. */
  async salesWithOffersDue(sql: Sql, afterId: string, limit: number): Promise<string[]> {
    const statement = `SELECT id FROM sales s FORCE INDEX (by_end)
      WHERE endsAt > ? AND waitingCount > 0 AND closedAt IS NULL AND pausedAt IS NULL AND id > ?
        AND (rafflePhase IS NULL OR rafflePhase = 'drawn')
        AND taken - returned + removed < (SELECT SUM(quantity) FROM releases
          WHERE saleId = s.id AND deletedAt IS NULL AND (at IS NULL OR at <= s.startsAt OR (at <= ? AND at < s.endsAt)))
      ORDER BY id LIMIT ?`;
    const endedSince = new Date(sql.now.getTime() - OFFERS_AFTER_END_MS);
    return idsOf(await sql.rows(statement, [endedSince, afterId, sql.now, limit]));
  }
}
