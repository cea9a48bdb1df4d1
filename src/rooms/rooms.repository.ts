import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { overwriting, RepositoryOf, type Sql, type Tx } from '../platform';
import { Pass, type Sale } from '../seckill';
import { Room } from './room.entity';

/** Rooms and their passes. */
@Injectable()
export class RoomsRepository extends RepositoryOf(Room) {
  /** A sale only names its room, and the row is made when the room is first asked for. */
  async findOrCreate(sql: Sql, id: string): Promise<Room> {
    const room = await this.find(sql, id);
    if (room) return room;
    await sql.run('INSERT IGNORE INTO rooms (id, secret) VALUES (?, ?)', [
      id,
      randomBytes(32).toString('hex'),
    ]);
    return sql.use(this.table).findOneByOrFail({ id });
  }

  /** `first` is the sale whose id the room has. */
  async saleIdsOf(sql: Sql, first: Sale): Promise<string[]> {
    if (!first.roomSharedAt) return [first.id];
    return sql.values('SELECT id FROM sales WHERE promotionId = ? AND roomId = ?', [
      first.promotionId,
      first.id,
    ]);
  }

  /** The rooms in which someone waits or has a pass, and whose sales run or start by `soon`. */
  async busy(sql: Sql, soon: Date): Promise<Pick<Room, 'id' | 'waitingCount' | 'passCount'>[]> {
    const ids = await sql.values(
      `SELECT DISTINCT roomId FROM sales FORCE INDEX (by_end)
       WHERE endsAt > ? AND roomId IS NOT NULL AND closedAt IS NULL AND startsAt - INTERVAL earlySeconds SECOND <= ?`,
      [sql.now, soon],
    );
    return sql.rowsIn(
      `SELECT id, waitingCount, passCount FROM rooms
       WHERE id IN (?) AND (waitingCount > 0 OR passCount > 0 OR clockMs < busyUntilMs)`,
      ids,
    );
  }

  /** Locks those that are used, or that ended by `clockMs`. One that a purchase is using just now is left for later. */
  lockEndedPasses(tx: Tx, roomId: string, clockMs: number, limit: number): Promise<Pass[]> {
    return tx.rows(
      `SELECT * FROM passes FORCE INDEX (by_end) WHERE roomId = ? AND (endsAtMs IS NULL OR endsAtMs <= ?)
       LIMIT ? FOR UPDATE SKIP LOCKED`,
      [roomId, clockMs, limit],
    );
  }

  queueDeletePasses(tx: Tx, roomId: string, userIds: string[]): void {
    if (userIds.length > 0) tx.queueDelete(Pass, 'roomId = ? AND userId IN (?)', [roomId, userIds]);
  }

  /** Someone who left with a pass may still have its row. */
  queuePasses(tx: Tx, passes: Pass[]): void {
    tx.queueInsert(Pass, passes, overwriting('endsAtMs'));
  }
}
