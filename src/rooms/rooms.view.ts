import { instantAt } from '../platform';
import type { RoomStock } from './room-stock';
import type { Room } from './room.entity';

export class RoomView {
  id!: string;
  /** It takes places once it is `open`, and is `calling` from the start. A restock can take it back from `over`. */
  status!: 'scheduled' | 'open' | 'calling' | 'paused' | 'over';
  /** The places that were taken, less those of people who left. */
  size!: number;
  /** Every rank up to this one has had its turn. */
  calledThrough!: number;
  /** The most people who are called in a second. */
  rate!: number;
  passSeconds!: number;
  opensAt!: Date | null;
  /** For those without early access. */
  startsAt!: Date;
  /** Whether taking a place needs a solved challenge. */
  challenge!: boolean;
  serverTime!: Date;
}

export function roomView(room: Room, stock: RoomStock, isOver: boolean): RoomView {
  const { opensAt, rate, passSeconds } = stock.terms;
  const running = stock.atMs < stock.earlyAtMs ? 'open' : stock.isPaused ? 'paused' : 'calling';
  return {
    id: room.id,
    status: isOver ? 'over' : stock.takesPlaces ? running : 'scheduled',
    size: room.earlyCount + room.mainCount - room.leftCount,
    calledThrough: room.reachedRank,
    rate,
    passSeconds,
    opensAt: opensAt && instantAt(opensAt.getTime()),
    startsAt: instantAt(stock.startsAtMs),
    challenge: stock.needsChallenge,
    serverTime: instantAt(stock.atMs),
  };
}
