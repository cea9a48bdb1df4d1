import { Injectable } from '@nestjs/common';
import {
  Clock,
  Database,
  LimitQuery,
  onlyPage,
  type Page,
  present,
  refuse,
  type Result,
  Sql,
} from '../platform';
import { CouponsRepository } from './coupons.repository';
import { KnownRains } from './known-rains';
import { Win } from './rain.entities';
import { WinsQuery } from './rains.dto';
import { RainsRepository } from './rains.repository';
import { PublicRainView, publicRainView, WinView, winView } from './rains.view';
import { WinsRepository } from './wins.repository';

/** What the public sees of a rain, and the lists of its wins. */
@Injectable()
export class RainLookupsService {
  constructor(
    private readonly clock: Clock,
    private readonly database: Database,
    private readonly known: KnownRains,
    private readonly rains: RainsRepository,
    private readonly wins: WinsRepository,
    private readonly coupons: CouponsRepository,
  ) {}

  async publicRain(id: string): Promise<Result<PublicRainView>> {
    const rain = await this.known.get(id);
    return rain ? publicRainView(rain, this.clock.now()) : refuse('not_found');
  }

  winsOf(rainId: string, query: WinsQuery, { withCoupons = false } = {}): Promise<Result<Page<WinView>>> {
    return this.list(rainId, (sql) => this.wins.pageOf(sql, rainId, query), withCoupons);
  }

  /** `callerId` is the user who asks, unless an operator does. */
  async luckiest(rainId: string, { limit }: LimitQuery, callerId?: string): Promise<Result<Page<WinView>>> {
    const senderId = (await this.known.get(rainId))?.senderId;
    if (senderId && callerId && callerId !== senderId)
      return refuse('forbidden', 'Only the sender sees the luckiest.');
    return this.list(rainId, async (sql) => onlyPage(await this.wins.largest(sql, rainId, limit)));
  }

  private async list(
    id: string,
    read: (sql: Sql) => Promise<Page<Win>>,
    withCoupons = false,
  ): Promise<Result<Page<WinView>>> {
    const known = await this.known.get(id);
    if (!known) return refuse('not_found');
    const { page, rain } = await this.database.session(async (sql) => {
      const page = await read(sql);
      // A round that was just added may have wins before this process's copy has the round.
      const isBehind = page.items.some(({ round }) => round > known.rounds.length);
      const rain = isBehind ? present((await this.rains.findWhole(sql, [id])).get(id)) : known;
      return { page, rain };
    });
    const viewOf = async (win: Win) =>
      winView(win, rain, withCoupons && win.coupon ? await this.coupons.codeOf(win) : undefined);
    return { ...page, items: await Promise.all(page.items.map(viewOf)) };
  }
}
