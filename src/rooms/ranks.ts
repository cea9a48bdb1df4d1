import { LRUCache } from 'lru-cache';
import { present } from '../platform';
import type { Room } from './room.entity';
import { Shuffle } from './shuffle';

// A room's order: the early lane, and then the main one. In each, those who had come by its start are shuffled, and
// later ones follow as they came. It is all worked out from the room's row, so the start writes nothing for a place.

const shuffles = new LRUCache<string, Shuffle, [key: string, size: number]>({
  max: 1_000,
  memoMethod: (_name, _stale, { context }) => new Shuffle(...context),
});

function shuffleOf({ secret }: Room, isEarly: boolean, size: number): Shuffle {
  const key = `${isEarly ? 'early' : 'main'}:${secret}`;
  return shuffles.memo(`${key}:${size}`, { context: [key, size] });
}

/** How many places have a rank. */
export function rankedCount({ earlyCount, earlyShuffled, mainCount, mainShuffled }: Room): number {
  return earlyShuffled === null ? 0 : earlyCount + (mainShuffled === null ? 0 : mainCount);
}

/** A number has none before its lane's start. */
export function rankOf(room: Room, number: number): number | null {
  const [isEarly, arrival] = [number < 0, Math.abs(number)];
  const shuffled = isEarly ? room.earlyShuffled : room.mainShuffled;
  if (shuffled === null) return null;
  const inLane =
    arrival > shuffled ? arrival : shuffleOf(room, isEarly, shuffled).positionOf(arrival - 1) + 1;
  return isEarly ? inLane : room.earlyCount + inLane;
}

export function numberAt(room: Room, rank: number): number {
  const isEarly = rank <= room.earlyCount;
  const inLane = isEarly ? rank : rank - room.earlyCount;
  const shuffled = present(isEarly ? room.earlyShuffled : room.mainShuffled);
  const arrival = inLane > shuffled ? inLane : shuffleOf(room, isEarly, shuffled).numberAt(inLane - 1) + 1;
  return isEarly ? -arrival : arrival;
}

/** The numbers of up to `count` ranks after this one, in their order. */
export function numbersAfter(room: Room, rank: number, count: number): number[] {
  const length = Math.min(count, rankedCount(room) - rank);
  return Array.from({ length }, (_, index) => numberAt(room, rank + index + 1));
}
