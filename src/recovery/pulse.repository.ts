import { Injectable } from '@nestjs/common';
import { Outage, type Sql } from '../platform';

/** A hold moves the count this far on, past whatever a process that was away may still remember. */
const LEAP = 1_000_000;
const THE_ROW = `name = 'pulse'`;

/** One row, which goes back in time with the rest of the database. */
export interface Pulse {
  /** It only ever grows. */
  beats: number;
  beatAt: Date;
  /** Where Redis remembers `beats`. A copy of the database still has its original's. */
  witnessKey: string | null;
  heldSince: Date | null;
  /** Commits after this time may be lost. */
  lostAfter: Date | null;
}

@Injectable()
export class PulseRepository {
  async read(sql: Sql): Promise<Pulse> {
    const [pulse] = await sql.rows<Pulse>(`SELECT * FROM pulse WHERE ${THE_ROW}`);
    if (!pulse) throw new Outage('The table `pulse` is empty, as it is while a backup is being loaded');
    return pulse;
  }

  /** A count that is behind stays so, or it could catch up unnoticed. */
  async beat(sql: Sql, seen: number): Promise<void> {
    await sql.run(`UPDATE pulse SET beats = beats + 1, beatAt = ? WHERE ${THE_ROW} AND beats >= ?`, [
      sql.now,
      seen,
    ]);
  }

  /** It judges the newest row, so a stale read begins no hold. Neither does a replica that lags, which refuses the write. */
  async holdIfBehind(sql: Sql, seen: number): Promise<void> {
    await sql.run(
      `UPDATE pulse SET heldSince = COALESCE(heldSince, ?), lostAfter = COALESCE(lostAfter, beatAt), beats = ?
       WHERE ${THE_ROW} AND beats < ?`,
      [sql.now, seen + LEAP, seen],
    );
  }

  async hold(sql: Sql, lostAfter: Date | undefined): Promise<void> {
    await sql.run(
      `UPDATE pulse SET heldSince = COALESCE(heldSince, ?), lostAfter = COALESCE(?, lostAfter, beatAt), beats = beats + ?
       WHERE ${THE_ROW}`,
      [sql.now, lostAfter ?? null, LEAP],
    );
  }

  /** Returns false if the hold is no longer that one. */
  async release(sql: Sql, heldSince: Date): Promise<boolean> {
    const statement = `UPDATE pulse SET heldSince = NULL, lostAfter = NULL, beats = beats + 1 WHERE ${THE_ROW} AND heldSince = ?`;
    return (await sql.run(statement, [heldSince])) > 0;
  }

  async setWitnessKey(sql: Sql, key: string): Promise<void> {
    await sql.run(`UPDATE pulse SET witnessKey = ? WHERE ${THE_ROW}`, [key]);
  }
}
