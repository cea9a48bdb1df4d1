import { useRef } from 'preact/hooks';
import { api } from '../common/api';
import { useHash } from '../common/hooks';
import { useResource } from '../common/resource';

export interface Thing {
  kind: 'sales' | 'raffles' | 'promotions' | 'packets' | 'rains';
  id: string;
  sku?: string;
}

const LIVE = ['scheduled', 'open', 'paused'] as const;

async function listSales(status: (typeof LIVE)[number], cursor?: string): Promise<Thing[]> {
  const { items, nextCursor } = await api.get('/v1/sales', { query: { status, limit: 500, cursor } });
  const things = items.map(({ id, sku, promotionId, raffle }): Thing => {
    return promotionId
      ? { kind: 'promotions', id: promotionId, sku }
      : { kind: raffle ? 'raffles' : 'sales', id, sku };
  });
  return nextCursor ? [...things, ...(await listSales(status, nextCursor))] : things;
}

async function listLive(): Promise<Thing[]> {
  const others = api.send<Thing[]>('GET', '/demo/api/live');
  return (await Promise.all([others, ...LIVE.map((status) => listSales(status))])).flat();
}

/** Whatever is live, newest first. What ends stays until a reload, so that its result can be seen and nothing jumps. */
export function useLive() {
  const { data, problem } = useResource(listLive, 2_000);
  const seen = useRef(new Map<string, Thing>()).current;
  for (const thing of data ?? []) seen.set(thing.id, thing);
  // A link can name a packet, also one that is over.
  const linkedId = /^#([0-9a-z]+)$/.exec(useHash())?.[1];
  const others = [...seen.values()]
    .filter(({ id }) => id !== linkedId)
    .sort((a, b) => (a.id < b.id ? 1 : -1));
  const things: Thing[] = linkedId ? [{ kind: 'packets', id: linkedId }, ...others] : others;
  return { things, isRead: data !== undefined, problem };
}
