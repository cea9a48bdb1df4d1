import { Injectable } from '@nestjs/common';
import { chunks, Database, distinct, indexBy, type Sql, type Tx } from '../platform';
import { Coupon, type Prize, type Win } from './rain.entities';

const PER_STATEMENT = 5_000;

type WonCoupon = Pick<Win, 'rainId' | 'round' | 'prize' | 'coupon'>;

@Injectable()
export class CouponsRepository {
  /** Codes are read only for their winners, so none passes through Redis or an event. */
  readonly codeOf = this.database.batchedRead(async (sql, wins: WonCoupon[]) => {
    const keys = wins.map(({ rainId, round, prize, coupon }) => [rainId, round, prize, coupon]);
    const found = await sql.rows<Coupon>(
      'SELECT * FROM rain_coupons WHERE rainId IN (?) AND (rainId, round, prize, number) IN (?)',
      [distinct(wins.map(({ rainId }) => rainId)), keys],
    );
    const coupons = indexBy(found, ({ rainId, round, prize, number }) =>
      [rainId, round, prize, number].join(),
    );
    return keys.map((key) => coupons.get(key.join())?.code);
  });

  constructor(private readonly database: Database) {}

  /** One of these codes that another prize of the rain has. */
  async takenAmong(sql: Sql, { rainId, round, number }: Prize, codes: string[]): Promise<string | undefined> {
    const statement = `SELECT code FROM rain_coupons FORCE INDEX (one_per_rain)
      WHERE rainId = ? AND code IN (?) AND NOT (round = ? AND prize = ?) LIMIT 1`;
    for (const some of chunks(codes, PER_STATEMENT)) {
      const [taken] = await sql.values(statement, [rainId, some, round, number]);
      if (taken) return taken;
    }
    return undefined;
  }

  queueReplace(tx: Tx, { rainId, round, number: prize }: Prize, codes: string[]): void {
    tx.queueDelete(Coupon, 'rainId = ? AND round = ? AND prize = ?', [rainId, round, prize]);
    const rows = codes.map((code, index) => ({ rainId, round, prize, number: index + 1, code }));
    for (const some of chunks(rows, PER_STATEMENT)) tx.queueInsert(Coupon, some);
  }
}
