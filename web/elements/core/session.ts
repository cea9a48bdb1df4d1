import { Problem } from 'qiang/client';
import type { CommonProperties } from '../public';
import { now } from './clock';
import { tellDeveloper } from './developer';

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
  const response = await fetch(url, { cache: 'no-store', signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (response.status >= 500 || response.status === 429)
    throw new Error(`token-url answered ${response.status}`);
  if (!response.ok && ![401, 403].includes(response.status))
    tellDeveloper(`token-url answered ${response.status}.`);
  const text = response.ok ? (await response.text()).trim() : '';
  // Many sites answer a stranger with their sign-in page.
  if (response.redirected && text.startsWith('<')) return undefined;
  return text.startsWith('{') ? (JSON.parse(text) as { token?: string }).token : text;
}

/** Holds the user's token for all the elements that get it from one place. */
export class Session {
  private known?: User;
  private refused?: string;
  private asking?: Promise<User | undefined>;

  constructor(private readonly source: Source) {}

  /** Nothing, if nobody is signed in. */
  user(): Promise<User | undefined> {
    if (this.known && this.known.exp * 1_000 - RENEW_AHEAD_MS > now()) return Promise.resolve(this.known);
    return (this.asking ??= this.ask().finally(() => (this.asking = undefined)));
  }

  forget(): void {
    this.known = undefined;
  }

  /** Qiang answered 401 to it. If the host has no other, the user must sign in again. */
  refuse({ token, exp }: User, { detail }: Problem): void {
    if (!(exp * 1_000 < now())) tellDeveloper(`The token was refused: ${detail}`);
    this.refused = token;
    if (this.known?.token === token) this.forget();
  }

  private async ask(): Promise<User | undefined> {
    try {
      const token = await this.source();
      return (this.known = token === this.refused ? undefined : userOf(token));
    } catch (cause) {
      throw new Problem({ code: 'no_answer', status: 0, title: 'No token came' }, { cause });
    }
  }
}

const shared = new Map<string, Session>();
const own = new WeakMap<object, Session>();

export function sessionOf(host: CommonProperties): Session {
  const { token, tokenUrl } = host;
  if (typeof token === 'function') {
    // A framework may give a new function with each drawing.
    const ask = () => (typeof host.token === 'function' ? host.token() : undefined);
    return own.get(host) ?? (own.set(host, new Session(ask)).get(host) as Session);
  }
  const name = token || tokenUrl || '';
  if (!shared.has(name)) shared.set(name, new Session(() => token || (tokenUrl && fetchToken(tokenUrl))));
  return shared.get(name) as Session;
}
