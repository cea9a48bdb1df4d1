import { byId, indexBy, present } from '../../platform';
import type { Quota, QuotaHolding, QuotaUser } from './quota.entities';

const nameOfUser = ({ quotaId, userId }: QuotaUser) => `${quotaId}:${userId}`;

/** Quotas under their row locks, with some users' counts. It is the only code that changes them, all in memory. */
export class LockedQuotas {
  readonly changed = new Set<QuotaHolding>();
  private readonly quotas: Map<string, Quota>;
  private readonly holdings: Map<string, QuotaHolding>;

  constructor(quotas: Quota[] = [], holdings: QuotaHolding[] = []) {
    this.quotas = byId(quotas);
    this.holdings = indexBy(holdings, nameOfUser);
  }

  has(user: QuotaUser): boolean {
    return this.holdings.has(nameOfUser(user));
  }

  allows(user: QuotaUser, units: number): boolean {
    const { perUserLimit } = present(this.quotas.get(user.quotaId));
    return (this.holdings.get(nameOfUser(user))?.units ?? 0) + units <= (perUserLimit ?? Infinity);
  }

  /** The units are negative when they come back. */
  add(user: QuotaUser, units: number): void {
    const holding = this.holdings.get(nameOfUser(user)) ?? { ...user, units: 0 };
    holding.units += units;
    this.holdings.set(nameOfUser(user), holding);
    this.changed.add(holding);
  }
}
