import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import { type Client, ignoreNotFound, type Schemas } from 'qiang/client';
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
  const mine = (client: Client) => client.get('/v1/rooms/{id}/places/me', { id }).catch(ignoreNotFound);
  const { data, problem } = useReading(
    async () => ({ place: await asUser(mine) }),
    ({ place }) => {
      if (place?.status !== 'called') return place?.status === 'over' && hasUnits && 10_000;
      return Math.min(Math.max(msUntil(place.passExpiresAt ?? 0), 1_000), 10_000);
    },
  );
  const [followed, setFollowed] = useState<Place>();
  const [tries, setTries] = useState(0);
  const status = data?.place?.status;
  const isWaiting = status === 'entered' || status === 'waiting';
  useEffect(() => setFollowed(undefined), [data]);
  // A restock puts those who were told that it is over back in line.
  useEffect(() => void (status === 'over' && hasUnits && readers.readAgain()), [hasUnits]);

  useEffect(() => {
    if (!isWaiting) return;
    const stop = new AbortController();
    const { signal } = stop;
    let timer: number;
    // However the wait ends, Qiang is asked where the user stands. If that is still in line, it goes on.
    void asUser(
      (client) => client.waitInLine(id, { place: data?.place, onProgress: setFollowed, signal }),
      {},
    )
      .catch(() => undefined)
      .then(async () => {
        if (!signal.aborted) await readers.readAgain();
        if (!signal.aborted) timer = setTimeout(setTries, RETRY_MS, tries + 1);
      });
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [isWaiting, data?.place?.rank, tries]);
  return { isRead: !!data, problem, place: (isWaiting && followed) || data?.place };
}

export function Room({ id, sale, standing }: { id: string; sale: SaleView; standing: Standing }) {
  const { text } = useShop();
  const { isRead, problem, place } = usePlace(id, sale.available > 0);
  useReport('qiang-place', place);
  if (!isRead) return <Unread problem={problem} isSmall />;
  if (place?.reason === 'blocked') return <Notice>{text('blocked')}</Notice>;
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
      {place && !place.hasBought && <Notice>{text(place.reason ? 'limit_reached' : 'lapsed')}</Notice>}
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
        {chance && status === 'waiting' && <p class={`chance ${chance}`}>{text(chance)}</p>}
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
