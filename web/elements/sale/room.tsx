import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import { ignoreNotFound, type Schemas } from 'qiang/client';
import { useAction } from '../core/action';
import { withChallenge } from '../core/challenge';
import { msUntil } from '../core/clock';
import { ReadersContext, useReading } from '../core/reading';
import { useReport, useShop } from '../core/shop';
import { ActionButton, GiveUp } from '../parts/button';
import { Countdown } from '../parts/countdown';
import { Notice, Outcome, Status, Unread } from '../parts/notice';
import { Buying } from './buying';
import { type SaleView, usePhase } from './phase';
import type { Standing } from './standing';

type Place = Schemas['PlaceView'];

const RETRY_MS = 3_000;

/** The user's place. While it waits, the client follows the line, also in a tab that is out of view. */
function usePlace(id: string, hasUnits: boolean) {
  const { asUser } = useShop();
  const readers = useContext(ReadersContext);
  const { data, problem } = useReading(
    async () => ({
      place: await asUser((client) => client.get('/v1/rooms/{id}/places/me', { id }).catch(ignoreNotFound)),
    }),
    ({ place }) =>
      place?.status === 'called' && Math.min(Math.max(msUntil(place.passExpiresAt ?? 0), 1_000), 10_000),
    // A restock puts those who were told that it is over back in line.
    hasUnits,
  );
  const [followed, setFollowed] = useState<{ since: unknown; place: Place }>();
  const [failures, setFailures] = useState(0);
  const isWaiting = data?.place?.status === 'entered' || data?.place?.status === 'waiting';

  useEffect(() => {
    if (!isWaiting) return;
    const stop = new AbortController();
    const onProgress = (place: Place) => setFollowed({ since: data, place });
    let timer: number;
    void asUser((client) => client.waitInLine(id, { onProgress, signal: stop.signal }), {})
      .catch(() => void (timer = setTimeout(setFailures, RETRY_MS, failures + 1)))
      .then(() => stop.signal.aborted || readers.readAgain());
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [data, failures]);
  return {
    isRead: !!data,
    problem,
    place: followed && followed.since === data ? followed.place : data?.place,
  };
}

export function Room({ id, sale, standing }: { id: string; sale: SaleView; standing: Standing }) {
  const { text } = useShop();
  const { isRead, problem, place } = usePlace(id, sale.available > 0);
  useReport('qiang-place', place);
  if (!isRead) return <Unread problem={problem} isSmall />;
  if (!place || place.status === 'lapsed') return <Door id={id} sale={sale} place={place} />;
  if (place.status === 'over') return <Notice>{text('lineOver')}</Notice>;
  if (place.status !== 'called') return <Line place={place} />;
  return (
    <>
      {standing.order?.status !== 'paid' && (
        <div class="panel">
          <Status icon="bolt" title={text('yourTurn')} isGood>
            {place.passExpiresAt && <Countdown label={text('buyWithin')} until={place.passExpiresAt} />}
          </Status>
        </div>
      )}
      <Buying sale={sale} standing={standing} pass={place.pass ?? undefined} />
    </>
  );
}

function Door({ id, sale, place }: { id: string; sale: SaleView; place?: Place }) {
  const { text, time } = useShop();
  const { phase } = usePhase(sale);
  const action = useAction();
  const opensAt = sale.waitingRoom?.opensAt;
  const isShut = !!opensAt && msUntil(opensAt) > 0;
  return (
    <>
      {place && !place.hasBought && <Notice>{text('lapsed')}</Notice>}
      <ActionButton
        action={action}
        name="join"
        work={
          !isShut &&
          ((client) =>
            withChallenge(client, { roomId: id }, (solution) =>
              client.post('/v1/rooms/{id}/places', { id, body: { solution } }),
            ))
        }
      >
        {text(isShut ? 'notYet' : place ? 'joinAgain' : 'joinLine')}
      </ActionButton>
      <Outcome action={action} />
      {phase === 'scheduled' && (
        <p class="hint">
          {isShut && text('lineOpensAt', { time: time(opensAt) })} {text('lineTerms')}
        </p>
      )}
    </>
  );
}

function Line({ place: { roomId: id, status, ahead, etaSeconds, chance } }: { place: Place }) {
  const { text, count, locale } = useShop();
  const action = useAction();
  const furthest = useRef(0);
  furthest.current = Math.max(furthest.current, ahead ?? 0);
  const [amount, unit] =
    (etaSeconds ?? 0) < 90 ? [etaSeconds, 'second'] : [Math.round((etaSeconds ?? 0) / 60), 'minute'];
  return (
    <>
      <div class="panel" part="line">
        <Status icon="people" title={text(status === 'entered' ? 'inRoom' : 'inLine')}>
          {text(status === 'entered' ? 'shuffleAtStart' : 'keepsPlace')}
        </Status>
        {ahead !== null && (
          <>
            <div class="meter moving">
              <i style={{ width: `${100 - (92 * ahead) / (furthest.current || 1)}%` }} />
            </div>
            <div class="figures">
              <p>
                <b>{count(ahead)}</b> {text('ahead')}
              </p>
              {amount !== null && (
                <p>
                  <b>{amount.toLocaleString(locale, { style: 'unit', unit })}</b> {text('wait')}
                </p>
              )}
            </div>
          </>
        )}
        {chance && <p class={`chance ${chance}`}>{text(chance)}</p>}
      </div>
      <GiveUp
        action={action}
        work={(client) => client.delete('/v1/rooms/{id}/places/me', { id })}
        texts={['withdraw', 'withdrawQuestion', 'stay']}
      />
      <Outcome action={action} />
    </>
  );
}
