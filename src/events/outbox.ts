import { Injectable } from '@nestjs/common';
import { chunks, chunksByWeight, isRehearsed, newId, traceOf, type Tx } from '../platform';
import type { EventBatch, EventType } from './event.entity';
import { EventsRepository } from './events.repository';
import { toPayload } from './payload';

const EVENTS_PER_ROW = 250;
/** Keeps a statement well within `max_allowed_packet`, though one packet's recipients can take 770 KB. */
const CHARACTERS_PER_INSERT = 1_000_000;

@Injectable()
export class Outbox {
  constructor(private readonly events: EventsRepository) {}

  /** Writes events in the transaction that causes them: one of its type for each item that is not a rehearsal's. */
  emit(tx: Tx, events: Partial<Record<EventType, object[]>>): void {
    const rows = Object.entries(events).flatMap(([type, items]) =>
      [...chunks(items.filter(isReal), EVENTS_PER_ROW)].flatMap(payloadsOf).map((stored) => ({
        id: newId(tx.now),
        subjectId: tx.home ?? '',
        type: type as EventType,
        ...stored,
        position: null,
        createdAt: tx.now,
      })),
    );
    for (const some of chunksByWeight(rows, CHARACTERS_PER_INSERT, ({ payload }) => payload.length))
      this.events.queueInsert(tx, some);
  }
}

const isReal = ({ id, roomId }: { id?: unknown; roomId?: unknown }) => !isRehearsed(id ?? roomId);

function tracesOf(items: object[]): string | null {
  return items.some(traceOf) ? items.map(traceOf).join() : null;
}

function payloadsOf(items: object[]): Pick<EventBatch, 'count' | 'payload' | 'traces'>[] {
  const payload = toPayload(items);
  if (payload.length <= CHARACTERS_PER_INSERT || items.length === 1)
    return [{ count: items.length, payload, traces: tracesOf(items) }];
  return [...chunks(items, Math.ceil(items.length / 2))].flatMap(payloadsOf);
}
