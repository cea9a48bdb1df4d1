import { Injectable } from '@nestjs/common';
import type { MaybeRefusal } from '../access';
import { keepQuiet, whyNotReopened } from '../gate';
import {
  Answer,
  Database,
  Idempotency,
  type IdempotencyKey,
  mapPage,
  type Page,
  PeriodQuery,
  present,
  Refusal,
  refuse,
  type Result,
  RowWaits,
  Sql,
  sum,
  Tx,
} from '../platform';
import { Ledger } from '../wallets';
import { readCoupons, repeatedOn } from './coupon-list';
import { CouponsRepository } from './coupons.repository';
import { editRain } from './edit-rain';
import { KnownRains } from './known-rains';
import { addRound, newRain } from './new-rain';
import { imageOf, RainGate } from './rain-gate';
import { Rain, type WholeRain, type WholeRound } from './rain.entities';
import { CreateRainDto, EditRainDto, RoundDto } from './rains.dto';
import { RainsRepository } from './rains.repository';
import { rainView, RainView } from './rains.view';

const UPLOAD_TIMEOUT_MS = 30_000;

type Change = (rain: WholeRain, tx: Tx) => MaybeRefusal | Promise<MaybeRefusal>;

const budgetOf = (rounds: WholeRound[]) => sum(rounds, ({ amount }) => amount);

/** What operators do with rains. */
@Injectable()
export class RainsService {
  constructor(
    private readonly database: Database,
    private readonly idempotency: Idempotency,
    private readonly rowWaits: RowWaits,
    private readonly rains: RainsRepository,
    private readonly coupons: CouponsRepository,
    private readonly ledger: Ledger,
    private readonly gate: RainGate,
    private readonly known: KnownRains,
  ) {}

  create(key: IdempotencyKey, dto: CreateRainDto): Promise<Result<Answer<RainView>>> {
    const create = async (tx: Tx, id: string) => {
      const rain = newRain(id, dto, tx.now);
      if (rain instanceof Refusal) return rain;
      const { rounds, ...row } = rain;
      this.rains.queueInsert(tx, [row]);
      tx.afterCommit(() => this.gate.push(rain));
      return (await this.fund(tx, rain, rounds)) ?? rainView(rain, tx.now);
    };
    return this.rowWaits.change(dto.senderId, () =>
      this.idempotency.once(key, { create, find: async (sql, id) => present(await this.viewOf(sql, id)) }),
    );
  }

  async find(id: string): Promise<Result<RainView>> {
    return (await this.database.session((sql) => this.viewOf(sql, id))) ?? refuse('not_found');
  }

  list(query: PeriodQuery): Promise<Page<RainView>> {
    return this.database.session(async (sql) =>
      mapPage(await this.rains.pageOfWhole(sql, query), (rain) => rainView(rain, sql.now)),
    );
  }

  addRound(key: IdempotencyKey, id: string, dto: RoundDto): Promise<Result<Answer<RainView>>> {
    const create = (tx: Tx) =>
      this.changeIn(tx, id, async (rain) => {
        const refusal = await whyNotReopened(tx, [id]);
        if (refusal) return refusal;
        keepQuiet(rain, imageOf(rain).shutUntilMs, tx.now);
        const round = addRound(rain, dto);
        return round instanceof Refusal ? round : this.fund(tx, rain, [round]);
      });
    return this.rowWaits.change(id, () =>
      this.idempotency.once(key, { create, find: async (sql) => present(await this.viewOf(sql, id)) }),
    );
  }

  edit(id: string, dto: EditRainDto): Promise<Result<RainView>> {
    return this.change(id, (rain, tx) => {
      const budget = budgetOf(rain.rounds);
      if (dto.rounds) keepQuiet(rain, imageOf(rain).shutUntilMs, tx.now);
      const rounds = editRain(rain, dto, tx.now);
      return rounds instanceof Refusal ? rounds : this.fund(tx, rain, rounds, budgetOf(rain.rounds) - budget);
    });
  }

  /** Replaces the prize's coupons with those of the list. */
  setCoupons(id: string, roundNumber: number, number: number, list: Buffer): Promise<Result<RainView>> {
    const change: Change = async ({ rounds }, tx) => {
      const round = rounds[roundNumber - 1];
      const prize = round?.prizes[number - 1];
      if (!round || !prize) return refuse('not_found');
      if (prize.wonCount > 0 || round.closedAt)
        return refuse('invalid_state', 'The prize has been won already, or its round is over.');
      const lines = readCoupons(list, prize.count);
      if (lines instanceof Refusal) return lines;
      const taken = await this.coupons.takenAmong(tx, prize, [...lines.keys()]);
      if (taken) return repeatedOn(present(lines.get(taken)));
      prize.couponsAt = tx.now;
      this.coupons.queueReplace(tx, prize, [...lines.keys()]);
      return void this.rains.queueRounds(tx, [round]);
    };
    return this.change(id, change, UPLOAD_TIMEOUT_MS);
  }

  setPaused(id: string, isPaused: boolean): Promise<Result<RainView>> {
    return this.change(id, (rain, tx) => void (rain.pausedAt = isPaused ? (rain.pausedAt ?? tx.now) : null));
  }

  /** Brings the round's end forward to now, which shuts it and makes it due. */
  endRound(id: string, number: number): Promise<Result<RainView>> {
    return this.change(id, (rain, tx) => {
      const round = rain.rounds[number - 1];
      if (!round) return refuse('not_found');
      if (round.endsAt > tx.now) round.endsAt = tx.now;
      if (round.startsAt > tx.now) round.startsAt = tx.now;
      return void this.rains.queueRounds(tx, [round]);
    });
  }

  /** Stores the rounds, and takes what they add to the budget from the sender's wallet. */
  private async fund(
    tx: Tx,
    rain: Rain,
    rounds: WholeRound[],
    amount = budgetOf(rounds),
  ): Promise<MaybeRefusal> {
    const { id: rainId, senderId: userId } = rain;
    this.rains.queueRounds(tx, rounds);
    if (amount === 0) return undefined;
    if (amount < 0)
      return void (await this.ledger.credit(tx, [{ userId, amount: -amount, rainId, kind: 'rain_sent' }]));
    const wallets = await this.ledger.lock(tx, [{ userId }]);
    const paid = wallets.debit({ userId, amount, rainId, kind: 'rain_sent' });
    return paid instanceof Refusal ? paid : void wallets.write();
  }

  private change(id: string, change: Change, timeoutMs?: number): Promise<Result<RainView>> {
    return this.rowWaits.change(id, () =>
      this.database.transaction((tx) => this.changeIn(tx, id, change), timeoutMs),
    );
  }

  private async changeIn(tx: Tx, id: string, change: Change): Promise<Result<RainView>> {
    const rain = (await this.rains.lockWhole(tx, [id])).get(id);
    if (!rain) return refuse('not_found');
    const refusal = await change(rain, tx);
    if (refusal) return refusal;
    rain.version++;
    this.rains.queueTerms(tx, rain);
    tx.afterCommit(() => this.gate.push(rain));
    tx.afterCommit(() => this.known.outwait());
    return rainView(rain, tx.now);
  }

  private async viewOf(sql: Sql, id: string): Promise<RainView | undefined> {
    const rain = (await this.rains.findWhole(sql, [id])).get(id);
    return rain && rainView(rain, sql.now);
  }
}
