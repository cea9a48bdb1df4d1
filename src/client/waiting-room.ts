import { Problem } from './problem';
import type { Call, Schemas } from './routes';
import { type CallOptions, sleep } from './transport';

type Place = Schemas['PlaceView'];

/** The public view is asked for this often while the turn is far. */
const FOLLOW_MS = 3_000;
/** The place itself is asked for once its turn could come within this time. */
const NEAR_SECONDS = 5;
/** And at least this often, for a new estimate. */
const REFRESH_MS = 300_000;

export interface WaitOptions extends CallOptions {
  /** Hears of the place when it is taken, and each time that the line is looked at. */
  onProgress?: (place: Place) => void;
  /** Ends the wait. The place is kept. */
  signal?: AbortSignal;
}

/**
 * Takes a place, or finds the user's own, and resolves once it is `called`, `lapsed` or `over`. Until the turn is near it
 * follows the room's public view, which a CDN can serve. An outage only makes it wait.
 */
export async function waitInLine(
  { get, post }: { get: Call<'get'>; post: Call<'post'> },
  id: string,
  { solution, onProgress, signal, ...options }: WaitOptions & Schemas['PlaceDto'],
): Promise<Place> {
  let place = await post('/v1/rooms/{id}/places', { ...options, id, body: { solution } });
  let askedAtMs = Date.now();
  const once = { ...options, id, retryForMs: 0 };

  const look = async (): Promise<Place> => {
    const room = await get('/v1/rooms/{id}', once);
    const ahead = place.rank === null ? null : Math.max(place.rank - room.calledThrough - 1, 0);
    const sinceMs = Date.now() - askedAtMs;
    const hasStarted = !['open', 'scheduled'].includes(room.status);
    const isNear = ahead === null ? hasStarted : ahead <= room.rate * NEAR_SECONDS;
    const isCalled = place.rank !== null && place.rank <= room.calledThrough;
    const isRanked = ahead === null && room.serverTime >= room.startsAt;
    const isDue = sinceMs >= (isNear ? place.retryAfterSeconds * 1_000 : REFRESH_MS);
    if (!(isDue || isCalled || isRanked || room.status === 'over')) return { ...place, ahead };
    const fresh = await get('/v1/rooms/{id}/places/me', once);
    askedAtMs = Date.now();
    return (place = fresh);
  };

  for (let shown = place; ;) {
    signal?.throwIfAborted();
    const eta =
      place.etaSeconds && Math.max(Math.round(place.etaSeconds - (Date.now() - askedAtMs) / 1_000), 1);
    onProgress?.({ ...shown, etaSeconds: eta });
    if (place.status !== 'entered' && place.status !== 'waiting') return place;
    // A random part keeps a crowd that joined together from asking together.
    await sleep(Math.min(place.retryAfterSeconds * 1_000, FOLLOW_MS) * (0.75 + Math.random() / 2), signal);
    shown = await look().catch((error: unknown) => {
      if (!(error instanceof Problem && (error.isUndecided || error.status === 429))) throw error;
      return shown;
    });
  }
}
