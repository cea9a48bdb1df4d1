import { useRef } from 'preact/hooks';
import { api } from '../common/api';
import { useHash } from '../common/hooks';
import { useResource } from '../common/resource';

export interface Thing {
  kind: 'sales' | 'raffles' | 'promotions' | 'packets' | 'rains';
  id: string;
  sku?: string;
}

async function listLive(): Promise<Thing[]> {
  const { packets, rains } = await api.send<Record<'packets' | 'rains', string[]>>('GET', '/demo/api/live');
  const things = [
    ...packets.map((id): Thing => ({ kind: 'packets', id })),
    ...rains.map((id): Thing => ({ kind: 'rains', id })),
  ];
  let cursor: string | undefined;
  do {
    const page = await api.get('/v1/sales', { query: { limit: 500, cursor } });
    for (const { id, sku, promotionId, raffle } of page.items.filter(({ status }) => status !== 'ended'))
      things.push(
        promotionId
          ? { kind: 'promotions', id: promotionId, sku }
          : { kind: raffle ? 'raffles' : 'sales', id, sku },
      );
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  return things;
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
