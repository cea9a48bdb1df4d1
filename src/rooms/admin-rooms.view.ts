import type { NumberedTicket } from '../lines';
import { present } from '../platform';
import { callLogOf } from './call-log';
import type { KnownRoom } from './known-rooms';
import { rankOf } from './ranks';
import type { Room } from './room.entity';
import { RoomView } from './rooms.view';

export class CallCountView {
  at!: Date;
  /** By then, in all. */
  called!: number;
}

export class AdminRoomView extends RoomView {
  saleIds!: string[];
  waiting!: number;
  left!: number;
  called!: number;
  /** Of those who were called: who still has a pass to use, who has bought, and who did not in time. */
  withPass!: number;
  bought!: number;
  lapsed!: number;
  /** How many more will be called, if enough wait and they behave like those before. */
  expectedCalls!: number;
  /** When nearly every unit will have found its buyer. There is none if the line or the time is too short for that. */
  stockGoneAt!: Date | null;
  /** Oldest first, and sparser with age. */
  calls!: CallCountView[];
}

export class AdminPlaceView {
  userId!: string;
  rank!: number | null;
  /** Someone who is blocked when their turn comes is `passed_over`. */
  status!: 'waiting' | 'called' | 'bought' | 'lapsed' | 'passed_over' | 'withdrawn';
  calledAt!: Date | null;
  createdAt!: Date;
}

export function adminRoomView({ room, forecast, view, saleIds }: KnownRoom): AdminRoomView {
  const { stockGoneAtMs } = forecast;
  return {
    ...view,
    saleIds,
    waiting: room.waitingCount,
    left: room.leftCount,
    called: room.calledCount,
    withPass: room.passCount,
    bought: room.boughtCount,
    lapsed: room.lapsedCount,
    expectedCalls: Math.round(forecast.expectedCalls),
    stockGoneAt: stockGoneAtMs && view.status !== 'paused' ? new Date(stockGoneAtMs) : null,
    calls: callLogOf(room).map(([atMs, called]) => ({ at: new Date(atMs), called })),
  };
}

export function adminPlaceView(ticket: NumberedTicket, room: Room): AdminPlaceView {
  const { userId, number, state, calledAt, createdAt } = ticket;
  const status = state as AdminPlaceView['status'];
  return { userId, rank: rankOf(room, present(number)), status, calledAt, createdAt };
}
