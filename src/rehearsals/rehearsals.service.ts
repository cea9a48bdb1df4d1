import { Inject, Injectable } from '@nestjs/common';
import { RehearsalTokens } from '../access';
import {
  Clock,
  Database,
  Hold,
  ignoreOutage,
  newRehearsedId,
  onlyPage,
  type Page,
  type PageQuery,
  present,
  type Rate,
  Refusal,
  refuse,
  type Result,
  type Settings,
  SETTINGS,
  type Tx,
} from '../platform';
import { type CreateSaleDto, newSale, SalesService } from '../seckill';
import type { Rehearsal } from './rehearsal.entity';
import type { RehearsalDto } from './rehearsals.dto';
import { RehearsalsRepository } from './rehearsals.repository';
import type {
  NewRehearsalView,
  RehearsalEndView,
  RehearsalOrderView,
  RehearsalView,
  VitalsView,
} from './rehearsals.view';
import { RemovalService } from './removal.service';
import { Vitals } from './vitals';

/** Time for every process to hear of it, and for the first of the crowd to take their places. */
const COUNTDOWN_MS = 2_000;
const PASS_SECONDS = 40;
const OFF = refuse('forbidden', 'Rehearsals are off. Start every API process and worker with REHEARSALS=on.');

const secondsAfter = (time: Date, seconds: number) => new Date(time.getTime() + seconds * 1_000);
const rateText = (rate: Rate | null | undefined) => (rate ? `${rate.count}/${rate.windowMs / 1_000}` : 'off');

/** Puts on the sale that `qiang rehearse` sends its crowd to, and shows it the books. */
@Injectable()
export class RehearsalsService {
  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly hold: Hold,
    private readonly rehearsals: RehearsalsRepository,
    private readonly sales: SalesService,
    private readonly tokens: RehearsalTokens,
    private readonly vitals: Vitals,
    private readonly removal: RemovalService,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  async begin(dto: RehearsalDto): Promise<Result<NewRehearsalView>> {
    const { rehearsals, rateLimitIp, rateLimitUser, mysqlPoolSize } = this.settings;
    if (rehearsals === 'off') return OFF;
    if (this.hold.isOn)
      return refuse('invalid_state', 'Sales are on hold after a restore. Run `qiang recover` first.');
    const begun = await this.database.transaction((tx) => this.add(tx, dto));
    if (begun instanceof Refusal) return begun;
    await this.vitals.begin(begun.id, dto.lifeSeconds * 1_000).catch(ignoreOutage);
    return {
      ...begun,
      key: present(this.tokens.keyOf(begun.id, begun.expiresAt.getTime())),
      serverTime: this.clock.now(),
      settings: { rateLimitIp: rateText(rateLimitIp), rateLimitUser: rateText(rateLimitUser), mysqlPoolSize },
    };
  }

  find(id: string): Promise<Result<RehearsalView>> {
    return this.with(id, async (rehearsal) => {
      const sale = await this.sales.find(id);
      const isOver = sale instanceof Refusal || rehearsal.expiresAt <= this.clock.now();
      return isOver ? refuse('not_found') : { ...rehearsal, stock: sale.stock };
    });
  }

  ordersOf(id: string, query: PageQuery): Promise<Result<Page<RehearsalOrderView>>> {
    return this.with(id, () => this.database.session((sql) => this.rehearsals.ordersOf(sql, id, query)));
  }

  /** It asks nothing of MySQL, whose silence may be what they show. */
  async vitalsOf(id: string): Promise<Page<VitalsView>> {
    return onlyPage(await this.vitals.of(id));
  }

  end(id: string): Promise<Result<RehearsalEndView>> {
    return this.with(id, async () => {
      await this.database.session((sql) => this.rehearsals.expire(sql, id));
      return { removed: await this.removal.remove(id) };
    });
  }

  private async add(tx: Tx, dto: RehearsalDto): Promise<Result<Rehearsal & { startsAt: Date }>> {
    // Two crowds would measure each other. Two that begin in the same instant get past this, and do no other harm.
    const other = await this.rehearsals.running(tx);
    if (other) {
      const end = `DELETE /v1/admin/rehearsals/${other.id} ends it now`;
      return refuse(
        'invalid_state',
        `Another rehearsal runs until ${other.expiresAt.toISOString()}. ${end}.`,
      );
    }
    const startsAt = new Date(tx.now.getTime() + COUNTDOWN_MS);
    const rehearsal = { id: newRehearsedId(tx.now), expiresAt: secondsAfter(startsAt, dto.lifeSeconds) };
    const stock = newSale(rehearsal.id, saleFor(dto, startsAt, rehearsal.expiresAt), tx.now);
    if (stock instanceof Refusal) return stock;
    this.rehearsals.queueInsert(tx, [rehearsal]);
    this.sales.add(tx, [stock]);
    return { ...rehearsal, startsAt };
  }

  private async with<T>(id: string, act: (rehearsal: Rehearsal) => Promise<Result<T>>): Promise<Result<T>> {
    const rehearsal = await this.database.session((sql) => this.rehearsals.find(sql, id));
    return rehearsal ? act(rehearsal) : refuse('not_found');
  }
}

/** A free order with a delivery awaits payment like any other, and paying it makes no payment, refund or ledger entry. */
function saleFor(dto: RehearsalDto, startsAt: Date, endsAt: Date): CreateSaleDto {
  return {
    sku: 'qiang-rehearsal',
    title: 'Rehearsal',
    price: 0,
    delivery: { options: [{ code: 'post', title: 'Post', fee: 0 }] },
    releases: [{ quantity: dto.stock }],
    paymentWindowSeconds: dto.paymentWindowSeconds,
    waitingRoom: dto.roomRate ? { rate: dto.roomRate, passSeconds: PASS_SECONDS } : undefined,
    startsAt,
    endsAt,
  };
}
