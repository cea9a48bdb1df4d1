import { useState } from 'preact/hooks';
import type { Client } from 'qiang/client';
import { useReading } from '../core/reading';
import { useShop } from '../core/shop';
import { Button } from './button';

interface Page<T> {
  items: T[];
  nextCursor: string | null;
}

const PAGE = 5;
const MAX_LIMIT = 500;

/** The start of one of the user's lists, and a button for more. It is read whole each time, so no part goes stale. */
export function useList<T>(
  load: (client: Client, query: { limit: number }) => Promise<Page<T>>,
  pauseMs?: (items: T[]) => number | false,
) {
  const { asUser, text } = useShop();
  const [limit, setLimit] = useState(PAGE);
  const { data, problem } = useReading(
    () => asUser((client) => load(client, { limit })),
    ({ items }) => pauseMs?.(items),
    limit,
  );
  const more = data?.nextCursor && limit < MAX_LIMIT && (
    <Button kind="link" onPress={() => setLimit(Math.min(3 * limit, MAX_LIMIT))}>
      {text('showMore')}
    </Button>
  );
  return { items: data?.items, problem, more };
}
