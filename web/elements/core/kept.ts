import { useEffect, useState } from 'preact/hooks';
import { now } from './clock';
import { useShop } from './shop';

const PREFIX = 'qiang:';

interface Entry<T> {
  value: T;
  untilMs: number;
}

/** `tab` is for what is personal or half done, and `browser` for what a second tab must know too. */
type Scope = 'tab' | 'browser';

/** A browser may refuse its storage, or have it full. What is kept then lasts as long as the page. */
function withStorage<T>(scope: Scope, use: (storage: Storage) => T): T | undefined {
  try {
    return use(scope === 'tab' ? sessionStorage : localStorage);
  } catch {
    return undefined;
  }
}

function entryIn<T>(storage: Storage, key: string): Entry<T> | undefined {
  const entry = JSON.parse(storage.getItem(key) ?? 'null') as Entry<T> | null;
  if (entry && entry.untilMs > now()) return entry;
  return void storage.removeItem(key);
}

function sweep(storage: Storage): void {
  for (const key of Object.keys(storage)) if (key.startsWith(PREFIX)) entryIn(storage, key);
}

/** The user's state that outlasts a reload, for `lifeMs` after it was set. All that matters is on the server. */
export function useKept<T>(scope: Scope, name: string, lifeMs: number) {
  const key = `${PREFIX}${name}:${useShop().user?.sub ?? ''}`;
  const read = () => withStorage(scope, (storage) => entryIn<T>(storage, key)?.value);
  const [value, setValue] = useState(read);
  // Another element of the page, or another tab, may show the same thing.
  useEffect(() => {
    const stop = new AbortController();
    addEventListener(key, (event) => setValue((event as CustomEvent<{ next?: T }>).detail.next), {
      signal: stop.signal,
    });
    addEventListener('storage', (event) => event.key === key && setValue(read), { signal: stop.signal });
    return () => stop.abort();
  }, [key]);

  function keep(next?: T): void {
    setValue(next);
    dispatchEvent(new CustomEvent(key, { detail: { next } }));
    withStorage(scope, (storage) => {
      sweep(storage);
      if (next === undefined) storage.removeItem(key);
      else storage.setItem(key, JSON.stringify({ value: next, untilMs: now() + lifeMs }));
    });
  }
  return [value, keep] as const;
}
