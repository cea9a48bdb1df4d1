import { Problem } from './problem';
import type { Call, Schemas } from './routes';
import { type CallOptions, sleep } from './transport';

type Place = Schemas['PlaceView'];
type Room = Schemas['RoomView'];

/** The public view is asked for at least this often. */
const FOLLOW_MS = 3_000;
/** Each look that fails, or finds no rank after the start, doubles the pause, up to this. */
const LONGEST_PAUSE_MS = 15_000;
/** At the start everyone must learn their rank. A crowd spreads that out at this rate, within a quarter of a pass's time. */
const RANKS_PER_MS = 10;

export interface WaitOptions extends CallOptions {
  /** Hears of the place when it is taken, and each time that the line is looked at. */
  onProgress?: (place: Place) => void;
  /** Ends the wait. The place is kept. */
  signal?: AbortSignal;
}

export interface LineOptions extends WaitOptions, Pick<Schemas['PlaceDto'], 'solution'> {
  /** The user's place, if you have just read it. None is taken then. */
  place?: Place;
}

/**
 * Takes a place, or finds the user's own, and resolves once it is `called`, `lapsed` or `over`. Until the turn is near it
 * follows the room's public view, which a CDN can serve. An outage only makes it wait.
 */
export async function waitInLine(
  { get, getPublic, post }: { get: Call<'get'>; getPublic: Call<'get'>; post: Call<'post'> },
  id: string,
  { solution, place: known, onProgress, signal, ...options }: LineOptions,
): Promise<Place> {
  let place = known ?? (await post('/v1/rooms/{id}/places', { ...options, id, body: { solution } }));
  let [askedAtMs, setbacks] = [Date.now(), 0];
  const [once, luck] = [{ ...options, id, retryForMs: 0 }, Math.random()];

  const look = async (): Promise<Place> => {
    const room = await getPublic('/v1/rooms/{id}', once);
    const sinceSeconds = (Date.now() - askedAtMs) / 1_000;
    const isStale = hasNews(place, room, sinceSeconds, luck);
    if (isStale) [place, askedAtMs] = [await get('/v1/rooms/{id}/places/me', once), Date.now()];
    setbacks = isStale && place.rank === null ? setbacks + 1 : 0;
    return isStale ? place : estimate(place, room, sinceSeconds);
  };

  for (let shown = place; ;) {
    signal?.throwIfAborted();
    onProgress?.(shown);
    if (shown.status !== 'entered' && shown.status !== 'waiting') return shown;
    // A random part keeps a crowd that joined together from asking together.
    const pauseMs = Math.min(place.retryAfterSeconds * 1_000, FOLLOW_MS) * 2 ** setbacks;
    await sleep(Math.min(pauseMs, LONGEST_PAUSE_MS) * (0.75 + Math.random() / 2), signal);
    shown = await look().catch((error: unknown) => {
      if (!(error instanceof Problem && (error.isUndecided || error.status === 429))) throw error;
      setbacks++;
      return shown;
    });
  }
}

/** Whether the place itself is worth asking for: it has got its rank or its turn, or half of its wait is over. */
function hasNews(place: Place, room: Room, sinceSeconds: number, luck: number): boolean {
  const { rank, etaSeconds, earlyAccess, retryAfterSeconds } = place;
  if (rank !== null) {
    const isHalfway = sinceSeconds >= Math.max((etaSeconds ?? Infinity) / 2, retryAfterSeconds * 0.75);
    return rank <= room.calledThrough || isHalfway;
  }
  if (earlyAccess) return room.status === 'calling' || room.status === 'paused';
  const spreadMs = Math.min(room.size / RANKS_PER_MS, room.passSeconds * 250);
  return Date.parse(room.serverTime) >= Date.parse(room.startsAt) + luck * spreadMs;
}

/** The place as the public view says that it must stand by now. */
function estimate(place: Place, { status, calledThrough }: Room, sinceSeconds: number): Place {
  const ahead = place.rank === null ? null : place.rank - calledThrough - 1;
  if (status === 'over') return { ...place, status, ahead, etaSeconds: null, chance: 'unlikely' };
  const left = place.etaSeconds && Math.max(Math.round(place.etaSeconds - sinceSeconds), 1);
  return { ...place, ahead, etaSeconds: status === 'paused' ? null : left };
}
