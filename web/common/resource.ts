import { useEffect, useState } from 'preact/hooks';
import type { Problem } from 'qiang/client';
import { toProblem, useEvent } from './hooks';
import { watchForOutage } from './outage';

export const CHANGED = 'qiang:changed';
const RETRY_MS = 1_000;

export interface Resource<T> {
  data?: T;
  problem?: Problem;
}

/** Makes everything on the page load again. */
export const announceChange = () => void dispatchEvent(new Event(CHANGED));

/**
 * Loads now, after each change, and `everyMs` after each answer while the page is in view. Another `key` means another
 * resource. An outage keeps the last data beside the problem, and is tried again.
 */
export function useResource<T>(load: () => Promise<T>, everyMs?: number, key = ''): Resource<T> {
  const [state, setState] = useState<Resource<T> & { key?: string }>({});
  const [changes, setChanges] = useState(0);
  const [watch] = useState(watchForOutage);
  useEvent(CHANGED, () => setChanges((before) => before + 1));
  useEffect(() => watch.end, []);
  useEffect(() => {
    let timer: number | undefined;
    let isWanted = true;
    const again = (afterMs: number) => {
      timer = setTimeout(() => (document.hidden ? again(afterMs) : void refresh()), afterMs);
    };
    async function refresh() {
      watch.asked();
      const result: Resource<T> = await load().then(
        (data) => ({ data }),
        (error: unknown) => ({ problem: toProblem(error) }),
      );
      if (!isWanted) return;
      const isOutage = result.problem?.isUndecided ?? false;
      watch.answered(isOutage);
      setState((last) => ({ key, data: isOutage && last.key === key ? last.data : undefined, ...result }));
      const afterMs = everyMs ?? (isOutage && RETRY_MS);
      if (afterMs) again(afterMs);
    }
    void refresh();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [key, everyMs, changes]);
  return state.key === key ? state : {};
}
