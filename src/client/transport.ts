import { Problem } from './problem';

const TIMEOUT_MS = 15_000;
const RETRY_FOR_MS = 30_000;
const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 2_000;
const MAX_TURNS = 20;

interface Patience {
  /** How long one try may take. 15 s by default. */
  timeoutMs?: number;
  /**
   * How long to go on trying after a 429, a 5xx or a lost answer. With 0 there is one try. By default it is 30 s, on
   * top of any wait for a checkout's turn.
   */
  retryForMs?: number;
}

export interface ClientOptions extends Patience {
  /** Such as `https://qiang.example.com`. */
  baseUrl: string;
  /** A user's token or an admin token, or a function that gives the current one. Public routes need none. */
  token?: string | (() => string | undefined | Promise<string | undefined>);
  /** Gives the `Idempotency-Key` of a change that names none, such as one key for as long as a form is open. */
  key?: () => string | undefined;
  /** Hears of each try that fails, whether or not another follows. */
  onProblem?: (problem: Problem) => void;
}

export interface CallOptions extends Patience {
  /** The `Idempotency-Key`. Each change gets a new one by default, and keeps it through its tries. */
  key?: string;
  onProblem?: (problem: Problem) => void;
}

/** With the parameters of the path, by name. */
export type Request = CallOptions & { query?: object; body?: unknown };

/** `crypto.randomUUID` is missing on plain HTTP, which is how a phone reaches a laptop. */
export const newKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-');

/** It ends early if the signal is aborted. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const abort = () => (clearTimeout(timer), reject(signal?.reason as Error));
    const timer = setTimeout(() => (signal?.removeEventListener('abort', abort), resolve()), ms);
    signal?.addEventListener('abort', abort, { once: true });
  });
}

/** Spaces out the tries of one call. The pauses are random, so that a crowd does not come back all at once. */
export class Pauses {
  private untilMs: number;
  private nextMs = FIRST_PAUSE_MS;

  constructor(forMs = RETRY_FOR_MS) {
    this.untilMs = Date.now() + forMs;
  }

  allow(moreMs: number): void {
    this.untilMs += moreMs;
  }

  /** Resolves with false, at once, if there is no time for another try. */
  async wait(atLeastMs = 0): Promise<boolean> {
    const pauseMs = atLeastMs + this.nextMs * (0.5 + Math.random() / 2);
    if (Date.now() + pauseMs > this.untilMs) return false;
    this.nextMs = Math.min(2 * this.nextMs, LONGEST_PAUSE_MS);
    await sleep(pauseMs);
    return true;
  }
}

/** Resolves with the answer if it is a success, and throws a `Problem` otherwise. */
export async function send(client: ClientOptions, method: string, path: string, request: Request = {}) {
  const url = urlOf(client.baseUrl, path, request);
  const { body, key = method === 'GET' ? undefined : (client.key?.() ?? newKey()) } = request;
  const isFile = body instanceof Blob || typeof body === 'string';
  const content = isFile ? body : JSON.stringify(body, refuseFalseNulls);
  const retryForMs = request.retryForMs ?? client.retryForMs;
  const pauses = new Pauses(retryForMs);
  let turnsLeft = retryForMs === undefined ? MAX_TURNS : 0;
  let undecided: Problem | undefined;
  for (;;) {
    const token = typeof client.token === 'function' ? await client.token() : client.token;
    const headers = new Headers();
    if (token) headers.set('authorization', `Bearer ${token}`);
    if (key) headers.set('idempotency-key', key);
    if (body !== undefined) headers.set('content-type', isFile ? 'text/csv' : 'application/json');
    const init = { method, headers, body: content, cache: 'no-store' } as const;
    const answer = await exchange(url, init, request.timeoutMs ?? client.timeoutMs ?? TIMEOUT_MS);
    if (!(answer instanceof Problem)) return answer;

    answer.key = key;
    client.onProblem?.(answer);
    request.onProblem?.(answer);
    if (answer.isUndecided) undecided = answer;
    else if (answer.status !== 429) throw answer;
    const askedMs = 1_000 * (answer.retryAfterSeconds ?? 0);
    // A 503 that names a time is a turn, and the order is kept until then.
    if (answer.status === 503 && askedMs > 0 && turnsLeft-- > 0) pauses.allow(askedMs + LONGEST_PAUSE_MS);
    // A rate limit says nothing of what became of an earlier try.
    if (!(await pauses.wait(askedMs))) throw undecided ?? answer;
  }
}

/** JSON would send `NaN` or an invalid date as `null`, which in an edit clears the field. */
function refuseFalseNulls(this: Record<string, unknown>, name: string, value: unknown): unknown {
  const given = this[name];
  if ((typeof given === 'number' || given instanceof Date) && !Number.isFinite(Number(given)))
    throw new TypeError(`${name} cannot be ${String(given)}.`);
  return value;
}

function urlOf(baseUrl: string, path: string, request: Request): string {
  const filled = path.replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = String(Reflect.get(request, name) ?? '');
    // A URL would read these as steps along its path, and so reach another route.
    if (['', '.', '..'].includes(value)) throw new TypeError(`${name} cannot be "${value}".`);
    return encodeURIComponent(value);
  });
  for (const [name, value] of Object.entries(request.query ?? {})) {
    // Without its filter, a list would have everything.
    if (value === null && name !== 'cursor') throw new TypeError(`${name} cannot be null.`);
  }
  const given = Object.entries(request.query ?? {}).filter(([, value]) => value != null);
  const query = new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)]));
  return `${baseUrl.replace(/\/$/, '')}${filled}${given.length > 0 ? `?${query.toString()}` : ''}`;
}

/** The time ends when the answer is handed over, so it does not cut off an export that is still being read. */
function exchange(url: string, init: RequestInit, timeoutMs: number): Promise<unknown> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), timeoutMs);
  return fetch(url, { ...init, signal: deadline.signal })
    .then(read)
    .catch(noAnswer)
    .finally(() => clearTimeout(timer));
}

async function read(response: Response): Promise<unknown> {
  const { ok, status, headers } = response;
  const type = headers.get('content-type') ?? '';
  if (ok) return type.includes('json') ? response.json() : status === 204 ? undefined : response;
  if (type.includes('problem+json')) return new Problem((await response.json()) as Problem);
  // This answer is a proxy's, not Qiang's.
  await response.body?.cancel();
  const code = status === 413 ? 'too_large' : 'no_answer';
  const requestId = headers.get('x-request-id') ?? undefined;
  return new Problem({ code, status, title: `HTTP ${status}`, requestId });
}

function noAnswer(cause: unknown): Problem {
  return new Problem({ code: 'no_answer', status: 0, title: 'No answer came' }, { cause });
}
