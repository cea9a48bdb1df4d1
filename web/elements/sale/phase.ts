import type { Schemas } from 'qiang/client';
import { msUntil, useMoments } from '../core/clock';
import { useShop } from '../core/shop';

export type SaleView = Schemas['SaleView'];

export type Phase = 'scheduled' | 'open' | 'sold_out' | 'paused' | 'ended';

/** It goes by the clock, since the view is a little old: at the start it still reads `scheduled`, with no units. */
export function phaseOf(sale: SaleView, startsAt: string | number = sale.startsAt): Phase {
  if (sale.status === 'ended' || msUntil(sale.endsAt) <= 0) return 'ended';
  if (msUntil(startsAt) > 0) return 'scheduled';
  if (sale.status === 'paused') return 'paused';
  const isRestocked = sale.nextReleaseAt !== null && msUntil(sale.nextReleaseAt) <= 0;
  return sale.status === 'open' && sale.available === 0 && !isRestocked && !sale.raffle ? 'sold_out' : 'open';
}

/** The sale as it stands for this user, drawn again at each moment that changes it. */
export function usePhase(sale: SaleView) {
  const groups = useShop().user?.groups;
  const earlyMs = Date.parse(sale.startsAt) - 1_000 * (sale.earlyAccess?.seconds ?? 0);
  const isEarly = Array.isArray(groups) && groups.includes(sale.earlyAccess?.group);
  const startsAt = isEarly ? earlyMs : sale.startsAt;
  useMoments(
    earlyMs,
    sale.startsAt,
    sale.endsAt,
    sale.nextReleaseAt,
    sale.raffle?.closesAt,
    sale.waitingRoom?.opensAt,
  );
  const phase = phaseOf(sale, startsAt);
  // The groups may be in another claim, which only Qiang knows of.
  const mayBeEarly = phase === 'scheduled' && !Array.isArray(groups) && msUntil(earlyMs) <= 0;
  return { phase, startsAt, isEarly, mayBeEarly };
}

/** How long to leave a public view before reading it again. */
export function pauseFor({ status, startsAt }: Pick<SaleView, 'status' | 'startsAt'>): number {
  if (status === 'ended') return 60_000;
  return Math.min(Math.max(msUntil(startsAt) / 10, 2_000), 30_000);
}
