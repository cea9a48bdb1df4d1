import { Injectable } from '@nestjs/common';
import { chunks, newId, type Tx } from '../platform';
import { EventBatch, type EventType } from './event.entity';

const EVENTS_PER_ROW = 250;

@Injectable()
export class Outbox {
  /** Writes events in the transaction that causes them: one of its type for each item. */
  emit(tx: Tx, events: Partial<Record<EventType, object[]>>): Promise<void> {
    const rows = Object.entries(events).flatMap(([type, items]) =>
      [...chunks(items, EVENTS_PER_ROW)].map((data) => ({
        id: newId(tx.now),
        type: type as EventType,
        count: data.length,
        payload: JSON.stringify(data),
        position: null,
        createdAt: tx.now,
      })),
    );
    return tx.insert(EventBatch, rows);
  }
}
