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
import { KnownRains } from './known-rains';
import { addRound, newRain } from './new-rain';
import { imageOf, RainGate } from './rain-gate';
import { Rain, type WholeRain, type WholeRound } from './rain.entities';
import { CreateRainDto, RoundDto } from './rains.dto';
import { RainsRepository } from './rains.repository';
import { rainView, RainView } from './rains.view';

/** What operators do with rains. */
@Injectable()
export class RainsService {
  constructor(
    private readonly database: Database,
    private readonly idempotency: Idempotency,
    private readonly rowWaits: RowWaits,
    private readonly rains: RainsRepository,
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

  /** Stores new rounds, and takes their budget from the sender's wallet. */
  private async fund(tx: Tx, rain: Rain, rounds: WholeRound[]): Promise<MaybeRefusal> {
    const { id: rainId, senderId: userId } = rain;
    this.rains.queueRounds(tx, rounds);
    const amount = sum(rounds, ({ amount }) => amount);
    if (amount === 0) return undefined;
    const wallets = await this.ledger.lock(tx, [{ userId }]);
    const paid = wallets.debit({ userId, amount, rainId, kind: 'rain_sent' });
    if (!(paid instanceof Refusal)) return void wallets.write();
    const detail = `The budget is ${amount}, and the wallet holds ${wallets.balanceOf(userId)}.`;
    return refuse(paid.code, paid.fields.detail ?? detail);
  }

  private change(id: string, change: (rain: WholeRain, tx: Tx) => MaybeRefusal): Promise<Result<RainView>> {
    return this.rowWaits.change(id, () =>
      this.database.transaction((tx) => this.changeIn(tx, id, (rain) => change(rain, tx))),
    );
  }

  private async changeIn(
    tx: Tx,
    id: string,
    change: (rain: WholeRain) => MaybeRefusal | Promise<MaybeRefusal>,
  ): Promise<Result<RainView>> {
    const rain = (await this.rains.lockWhole(tx, [id])).get(id);
    if (!rain) return refuse('not_found');
    const refusal = await change(rain);
    if (refusal) return refusal;
    rain.version++;
    this.rains.queueUpdate(tx, [rain], ['pausedAt', 'version', 'quietUntil']);
    tx.afterCommit(() => this.gate.push(rain));
    tx.afterCommit(() => this.known.outwait());
    return rainView(rain, tx.now);
  }

  private async viewOf(sql: Sql, id: string): Promise<RainView | undefined> {
    const rain = (await this.rains.findWhole(sql, [id])).get(id);
    return rain && rainView(rain, sql.now);
  }
}
