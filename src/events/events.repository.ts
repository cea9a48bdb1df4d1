import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { And, In, IsNull, LessThan, LessThanOrEqual, MoreThan, type Repository } from 'typeorm';
import { given, type NumberedPeriodQuery, present, range, type Sql, type Tx } from '../platform';
import { EventCursor, EventGap } from './cursor.entities';
import { EventBatch } from './event.entity';

type Reader = EventCursor['name'];
type Unnumbered = { seq: number; count: number };

/** Events, the gaps in their positions, and their readers' cursors. */
@Injectable()
export class EventsRepository {
  @InjectRepository(EventBatch) private readonly events!: Repository<EventBatch>;
  @InjectRepository(EventCursor) private readonly cursors!: Repository<EventCursor>;
  @InjectRepository(EventGap) private readonly gaps!: Repository<EventGap>;

  queueInsert(tx: Tx, rows: EventBatch[]): void {
    tx.queueInsert(EventBatch, rows);
  }

  findAll(sql: Sql, seqs: number[]): Promise<EventBatch[]> {
    return sql.use(this.events).findBy({ seq: In(seqs) });
  }

  /** The rows after the cursor, without their payloads. `end` comes from `endOfFeed`. */
  after(sql: Sql, { cursor = 0, limit, from, to }: NumberedPeriodQuery, end: number): Promise<EventBatch[]> {
    return sql.use(this.events).find({
      select: { seq: true, type: true, count: true, position: true, createdAt: true },
      where: given({ position: And(MoreThan(cursor), LessThanOrEqual(end)), createdAt: range(from, to) }),
      order: { position: 'ASC' },
      take: limit,
    });
  }

  /**
   * The last position that the sequencer has given out. On Vitess, its latest transaction may have committed on some
   * shards and not yet on others. The locking read waits for those, so every event up to this position is visible
   * when this returns.
   */
  async endOfFeed(sql: Sql, lock: 'FOR UPDATE' | '' = ''): Promise<number> {
    const { position } = await this.cursorOf(sql, 'sequencer', lock);
    const highest = 'events FORCE INDEX (by_position) WHERE position <= ? ORDER BY position DESC LIMIT 1';
    if (sql.isSharded) await sql.rows(`SELECT position FROM ${highest} LOCK IN SHARE MODE`, [position]);
    return position;
  }

  sizesOf(sql: Sql, seqs: number[]): Promise<{ seq: number; bytes: number }[]> {
    return sql.rowsIn('SELECT seq, LENGTH(payload) AS bytes FROM events WHERE seq IN (?)', seqs);
  }

  unnumbered(sql: Sql, limit: number): Promise<Unnumbered[]> {
    const from = 'events FORCE INDEX (by_position) WHERE position IS NULL';
    return sql.rows(`SELECT seq, count FROM ${from} ORDER BY seq LIMIT ?`, [limit]);
  }

  /** Gives the rows the positions that follow this one, and returns the last. */
  async number(tx: Tx, rows: Unnumbered[], position: number): Promise<number> {
    await tx.run(
      `UPDATE events FORCE INDEX (PRIMARY) SET position = CASE seq ${'WHEN ? THEN ? '.repeat(rows.length)} END WHERE seq IN (?)`,
      [...rows.flatMap(({ seq, count }) => [seq, (position += count)]), rows.map(({ seq }) => seq)],
    );
    return position;
  }

  /** Records that the positions after `from`, up to `to`, were skipped. The row has the total skipped so far. */
  async addGap(tx: Tx, from: number, to: number): Promise<void> {
    const skipped = to - (await this.countUpTo(tx, from));
    await tx.use(this.gaps).insert({ position: to, skipped });
  }

  /** Deletes the oldest rows, and the gaps that counting no longer needs. */
  async deleteOldest(tx: Tx, rows: EventBatch[]): Promise<void> {
    const position = present(rows.at(-1)?.position);
    await tx.use(this.events).delete({ seq: In(rows.map(({ seq }) => seq)) });
    const kept = await this.lastGapUpTo(tx, position);
    if (kept) await tx.use(this.gaps).delete({ position: LessThan(kept.position) });
    await this.moveCursor(tx, 'purge', position);
  }

  /** How many events are at this position or before it. */
  async countUpTo(sql: Sql, position: number): Promise<number> {
    const gap = await this.lastGapUpTo(sql, position);
    return position - (gap?.skipped ?? 0);
  }

  /** With `FOR UPDATE`, only one process at a time can act as this reader. */
  async cursorOf(sql: Sql, name: Reader, lock: 'FOR UPDATE' | '' = ''): Promise<EventCursor> {
    const statement = `SELECT * FROM event_cursors WHERE name = ? ${lock}`;
    return present((await sql.rows<EventCursor>(statement, [name]))[0]);
  }

  async moveCursor(tx: Tx, name: Reader, position: number): Promise<void> {
    await tx.use(this.cursors).update({ name }, { position });
  }

  /** A reader that is stopped already keeps the time of its first stop. */
  async stop(tx: Tx, name: Reader): Promise<void> {
    await tx.use(this.cursors).update({ name, stoppedAt: IsNull() }, { stoppedAt: tx.now });
  }

  async resume(tx: Tx, name: Reader): Promise<void> {
    await tx.use(this.cursors).update({ name }, { stoppedAt: null });
  }

  private lastGapUpTo(sql: Sql, position: number): Promise<EventGap | null> {
    const where = { position: LessThanOrEqual(position) };
    return sql.use(this.gaps).findOne({ where, order: { position: 'DESC' } });
  }
}
