import { createContext } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import type { Problem } from 'qiang/client';
import { toProblem } from '../../common/hooks';

const FIRST_RETRY_MS = 1_000;
const LONGEST_RETRY_MS = 8_000;
/** A frozen server refuses nothing, so a read that takes this long counts as unanswered. */
const LATE_MS = 4_000;

/** The reads of one element. */
export class Readers {
  readonly all = new Set<() => Promise<void>>();
  private readonly unanswered = new Set<unknown>();

  constructor(private readonly onOutage: (isOut: boolean) => void) {}

  async readAgain(): Promise<void> {
    await Promise.all([...this.all].map((read) => read()));
  }

  mark(reader: unknown, isUnanswered: boolean): void {
    if (isUnanswered) this.unanswered.add(reader);
    else this.unanswered.delete(reader);
    this.onOutage(this.unanswered.size > 0);
  }
}

export const ReadersContext = createContext(undefined as unknown as Readers);

const CHANGED = 'qiang:changed';

/** Makes the elements of this page and of the shop's other tabs read again, but for the one that has just done so. */
export function announceChange(except?: Readers): void {
  dispatchEvent(new CustomEvent(CHANGED, { detail: except }));
  otherTabs().postMessage(CHANGED);
}

let channel: BroadcastChannel | undefined;
const otherTabs = () => (channel ??= new BroadcastChannel(CHANGED));

/** Reads again whenever what is shown may have gone stale. It returns the function that stops this. */
export function keepFresh(readers: Readers): () => void {
  const stop = new AbortController();
  const { signal } = stop;
  const wake = (event: Event) => {
    if (!document.hidden && (event as CustomEvent).detail !== readers) void readers.readAgain();
  };
  for (const type of [CHANGED, 'online', 'offline', 'pageshow']) addEventListener(type, wake, { signal });
  document.addEventListener('visibilitychange', wake, { signal });
  otherTabs().addEventListener('message', wake, { signal });
  return () => stop.abort();
}

export interface Reading<T> {
  data?: T;
  /** A refusal. An outage is not one: the last data stays, and the element says that it is offline. */
  problem?: Problem;
}

export const isPassing = ({ isUndecided, status }: Problem) => isUndecided || status === 429;

/** Spreads a crowd's reads out. */
const about = (ms: number) => ms * (0.8 + 0.4 * Math.random());

/**
 * Loads now, when the element reads again, and when `key` changes. It also loads after the pause that `pauseMs` gives
 * for the last answer, if it gives one and the page is in view.
 */
export function useReading<T>(
  load: (last: T | undefined) => Promise<T>,
  pauseMs: (data: T) => number | false | undefined = () => false,
  key?: unknown,
  given?: Readers,
): Reading<T> {
  const around = useContext(ReadersContext);
  const readers = given ?? around;
  const [reading, setReading] = useState<Reading<T>>({});
  const latest = useRef({ load, pauseMs, reading });
  latest.current = { load, pauseMs, reading };

  useEffect(() => {
    let [timer, turn, retryMs] = [0, 0, FIRST_RETRY_MS];
    const later = (ms: number) => (timer = setTimeout(() => void (document.hidden || read()), about(ms)));

    async function read(): Promise<void> {
      clearTimeout(timer);
      const mine = ++turn;
      const late = setTimeout(() => mine === turn && readers.mark(read, true), LATE_MS);
      const { data, problem }: Reading<T> = await latest.current.load(latest.current.reading.data).then(
        (loaded) => ({ data: loaded }),
        (error: unknown) => ({ problem: toProblem(error) }),
      );
      clearTimeout(late);
      if (mine !== turn) return;
      const isOutage = problem !== undefined && isPassing(problem);
      readers.mark(read, isOutage);
      if (!isOutage) setReading({ data, problem });
      // A sale that is not visible yet is not found, and will be.
      const nextMs = problem ? retryMs : latest.current.pauseMs(data as T);
      retryMs = problem
        ? Math.min(2 * retryMs, isOutage ? LONGEST_RETRY_MS : 4 * LONGEST_RETRY_MS)
        : FIRST_RETRY_MS;
      if (nextMs) later(Math.max(nextMs, 1_000 * (problem?.retryAfterSeconds ?? 0)));
    }

    readers.all.add(read);
    void read();
    return () => {
      turn++;
      clearTimeout(timer);
      readers.all.delete(read);
      readers.mark(read, false);
    };
  }, [key]);
  return reading;
}
