import type { ComponentChildren } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { type Client, type ClientOptions, createClient, Problem, type Schemas } from 'qiang/client';
import { Unread } from '../parts/notice';
import { wordingOf } from '../texts/wording';
import { msUntil, noteServerTime } from './clock';
import { explainNoStart } from './developer';
import { keepFresh, Readers, ReadersContext, useReading } from './reading';
import { sessionOf, type User } from './session';
import { emit, type Host, ShopContext } from './shop';

const SCRIPTS_HOME = import.meta.url.replace(/\/[^/]*$/, '');
const HOUR_MS = 3_600_000;
const TIMEOUT_MS = 10_000;
/** A read comes round again by itself. */
const ONCE: Partial<ClientOptions> = { retryForMs: 0 };
/** After this an announcement is cleared, so that it is not read a second time as part of the page. */
const ANNOUNCED_MS = 3_000;

const infos = new Map<string, Promise<Schemas['InfoView']>>();

/** The elements of a page ask once between them. */
function infoOf(baseUrl: string, anyone: Client) {
  const ask = async () => {
    try {
      const info = await anyone.get('/v1/info');
      // A bundle with no `base-url` asks the shop's own site, which may answer any path with its page.
      if (!info.currency) throw new Problem({ code: 'not_found', status: 404, title: 'This is not Qiang' });
      return noteServerTime(info);
    } catch (error) {
      infos.delete(baseUrl);
      if (error instanceof Problem) void explainNoStart(baseUrl, error);
      throw error;
    }
  };
  if (!infos.has(baseUrl)) infos.set(baseUrl, ask());
  return infos.get(baseUrl) as Promise<Schemas['InfoView']>;
}

const signedOut = () => new Problem({ code: 'unauthenticated', status: 401, title: 'Nobody is signed in' });

/** Connects a view to Qiang and to its user, and says when the connection is lost. */
export function Frame({ host, children }: { host: Host; children: ComponentChildren }) {
  const baseUrl = host.baseUrl?.replace(/\/$/, '') ?? SCRIPTS_HOME;
  const [isOut, setOut] = useState(false);
  const [readers] = useState(() => new Readers(setOut));
  const [announced, announce] = useState('');
  const [refusals, setRefusals] = useState(0);
  useEffect(() => keepFresh(readers), []);
  useEffect(() => {
    const timer = setTimeout(announce, ANNOUNCED_MS, '');
    return () => clearTimeout(timer);
  }, [announced]);

  const anyone = createClient({ ...ONCE, baseUrl, timeoutMs: TIMEOUT_MS });
  const { data: info, problem } = useReading(() => infoOf(baseUrl, anyone), undefined, baseUrl, readers);
  const { data: signIn } = useReading(
    async () => ({ user: await sessionOf(host).user() }),
    // It is renewed ahead of time, or a crowd that has waited would ask the host for tokens at the opening second.
    ({ user }) =>
      user && msUntil(user.exp * 1_000) > 0 && Math.min(msUntil(user.exp * 1_000) / 2 + 1_000, HOUR_MS),
    useMemo(() => ({}), [refusals, host.token, host.tokenUrl]),
    readers,
  );

  async function asUser<T>(
    call: (client: Client) => Promise<T>,
    options = ONCE,
    isLastTry = false,
  ): Promise<T> {
    const source = sessionOf(host);
    let sent: User | undefined;
    const token = async () => {
      const user = await source.user();
      // What one user began must not go on in the name of the next.
      sent = user?.sub === signIn?.user?.sub ? user : undefined;
      if (!sent) throw signedOut();
      return sent.token;
    };
    try {
      return await call(createClient({ ...options, baseUrl, token, timeoutMs: TIMEOUT_MS }));
    } catch (error) {
      if (!(error instanceof Problem && error.status === 401)) throw error;
      if (sent) source.refuse(sent, error);
      if (sent && source === sessionOf(host)) emit(host, 'qiang-token-expired');
      if (!isLastTry) return asUser(call, options, true);
      setRefusals((count) => count + 1);
      throw error;
    }
  }

  const wording = wordingOf(host, info);
  const shop = { ...wording, host, anyone, asUser, user: signIn?.user, knowsUser: !!signIn, announce };
  return (
    <div class="frame" lang={wording.language} tabindex={-1}>
      <div role="status" class="unseen">
        {isOut ? wording.text('offline') : announced}
      </div>
      {isOut && (
        <p class="offline" part="offline">
          {wording.text('offline')}
        </p>
      )}
      <ReadersContext.Provider value={readers}>
        <ShopContext.Provider value={shop} key={`${baseUrl} ${signIn?.user?.sub}`}>
          {info && (signIn || isOut) ? children : <Unread problem={problem} />}
        </ShopContext.Provider>
      </ReadersContext.Provider>
    </div>
  );
}
