import { Problem } from 'qiang/client';
import type { CommonProperties } from '../public';
import { now } from './clock';
import { tellDeveloper } from './developer';
import { announceChange } from './reading';

const JWT = /^[\w-]+\.([\w-]+)\.[\w-]+$/;
const RENEW_AHEAD_MS = 5_000;
const TIMEOUT_MS = 10_000;

/** What a token says. Only Qiang can tell whether that is true. */
export interface User {
  token: string;
  sub: string;
  exp: number;
  groups?: unknown;
}

type Source = () => string | null | undefined | Promise<string | null | undefined>;

function userOf(token: string | null | undefined): User | undefined {
  if (!token) return undefined;
  try {
    const payload = atob((JWT.exec(token)?.[1] ?? '').replaceAll('-', '+').replaceAll('_', '/'));
    const bytes = Uint8Array.from(payload, (character) => character.charCodeAt(0));
    return { ...(JSON.parse(new TextDecoder().decode(bytes)) as User), token };
  } catch {
    return void tellDeveloper(
      'The token is not a JWT. A token-url must answer with one, as text or as {"token": "…"}.',
    );
  }
}

async function fetchToken(url: string): Promise<string | undefined> {
  if (new URL(url, document.baseURI).origin !== location.origin)
    return void tellDeveloper("token-url must be on the page's own origin.");
  // Many sites send a stranger on to their sign-in page, which may be on another origin.
  const response = await fetch(url, {
    cache: 'no-store',
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (response.type === 'opaqueredirect') return undefined;
  if (response.status >= 500 || response.status === 429)
    throw new Error(`token-url answered ${response.status}`);
  if (!response.ok && ![401, 403].includes(response.status))
    tellDeveloper(`token-url answered ${response.status}.`);
  const text = response.ok ? (await response.text()).trim() : '';
  return text.startsWith('{') ? (JSON.parse(text) as { token?: string }).token : text;
}

/** Each goes up when the user may have changed, and when the host says that they have. */
const changes = { possible: 0, certain: 0 };

/** Holds the user's token for all the elements that get it from one place. */
export class Session {
  private known?: { user: User; asOf: typeof changes };
  private asking?: { user: Promise<User | undefined>; asOf: typeof changes };
  private refused?: string;

  constructor(private readonly source: Source) {}

  /** Nothing, if nobody is signed in. */
  user(): Promise<User | undefined> {
    const { known, asking } = this;
    if (known?.asOf.possible === changes.possible && known.user.exp * 1_000 - RENEW_AHEAD_MS > now())
      return Promise.resolve(known.user);
    if (asking?.asOf.possible === changes.possible) return asking.user;
    const asOf = { ...changes };
    const user = this.ask(asOf).finally(() => this.asking?.asOf === asOf && (this.asking = undefined));
    return (this.asking = { user, asOf }).user;
  }

  /** Qiang answered 401 to it. If the host has no other, the user must sign in again. */
  refuse({ token, exp }: User, { detail }: Problem): void {
    if (!(exp * 1_000 < now())) tellDeveloper(`The token was refused: ${detail}`);
    this.refused = token;
    if (this.known?.user.token === token) this.known = undefined;
  }

  private async ask(asOf: typeof changes): Promise<User | undefined> {
    let user: User | undefined;
    try {
      const token = await this.source();
      user = token === this.refused ? undefined : userOf(token);
    } catch (cause) {
      // A shop's own server may be the first to fail in a rush, and a token that is still good must outlast that.
      user = this.known?.asOf.certain === changes.certain ? this.known.user : undefined;
      if (!user || user.exp * 1_000 <= now())
        throw new Problem({ code: 'no_answer', status: 0, title: 'No token came' }, { cause });
    }
    if (asOf.possible !== changes.possible) return this.user();
    this.known = user && { user, asOf };
    return user;
  }
}

const byText = new Map<string, Session>();
const byFunction = new WeakMap<Source, Session>();

export function sessionOf({ token, tokenUrl }: CommonProperties): Session {
  if (typeof token === 'function') {
    if (!byFunction.has(token)) byFunction.set(token, new Session(token));
    return byFunction.get(token) as Session;
  }
  const name = token || tokenUrl || '';
  if (!byText.has(name)) byText.set(name, new Session(() => token || (tokenUrl && fetchToken(tokenUrl))));
  return byText.get(name) as Session;
}

/**
 * A user may sign out in another tab or on another page, so a page that comes back into view asks for its token
 * again. It returns the function by which the host says so itself, to the elements of all its tabs.
 */
export function watchUser(): () => void {
  const otherTabs = new BroadcastChannel('qiang:user');
  const doubt = () => void changes.possible++;
  document.addEventListener('visibilitychange', () => document.hidden || doubt());
  addEventListener('pageshow', ({ persisted }) => persisted && doubt());
  const forget = () => {
    doubt();
    changes.certain++;
    announceChange();
  };
  otherTabs.addEventListener('message', forget);
  return () => {
    otherTabs.postMessage('changed');
    forget();
  };
}
