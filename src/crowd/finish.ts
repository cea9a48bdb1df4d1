import { setTimeout as sleep } from 'node:timers/promises';

const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 1_500;
const UNFINISHED: unknown[] = ['pending', 'running'];

export interface Call<Op extends string = string> {
  /** What it is for. One that starts with `poll` is repeated for as long as its answer is `pending` or `running`. */
  op: Op;
  /** POST by default. */
  method?: 'GET' | 'POST' | 'PUT' | 'DELETE';
  path: string;
  key?: string;
  /** The body. A string is sent as it is. */
  asked?: object | string;
  respondAsync?: boolean;
  /** Makes the call that follows a 202. Without it the same one is repeated. */
  poll?(pending: unknown): this;
}

export interface Reply<Body = unknown> {
  /** 0 means that no whole answer came, so the request may or may not have taken effect. */
  status: number;
  /** Of a success. */
  body?: Body;
  /** These are of a refusal or a fault. */
  code?: string;
  detail?: string;
  retryAfterSeconds?: number;
}

export const NO_ANSWER: Reply<never> = { status: 0 };

interface Patience {
  /** Asked before each try. */
  lasts(): boolean;
  /** Whether a 429 is waited out, rather than taken for an answer. */
  outwaitsLimits?: boolean;
  onSetback?(what: string): void;
}

/** Repeats a call while its outcome is unknown, as the contract tells a client to. Nothing if patience ran out first. */
export async function finish<C extends Call>(
  call: C,
  exchange: (call: C) => Promise<Reply>,
  patience: Patience,
): Promise<Reply | undefined> {
  for (let next = call, tries = 0; patience.lasts(); tries++) {
    const reply = await exchange(next);
    const { status, code, body, retryAfterSeconds = 1 } = reply;
    if (status === 202 && call.poll) next = call.poll(body);
    const isPending =
      status === 202 ||
      (next.op.startsWith('poll') && UNFINISHED.includes((body as { status?: string })?.status));
    const isLimited = status === 429 && patience.outwaitsLimits;
    if (status > 0 && status < 500 && !isPending && !isLimited) return reply;
    patience.onSetback?.(isPending ? 'pending' : (code ?? 'no answer'));
    // A limit turns many away at once, and they must not all come back at once.
    const limitMs = isLimited ? Math.min(retryAfterSeconds, 5) * 1_000 * (1 + Math.random()) : 0;
    await sleep(limitMs + Math.min(FIRST_PAUSE_MS * 2 ** tries, LONGEST_PAUSE_MS));
  }
  return undefined;
}
