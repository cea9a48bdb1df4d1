import { Injectable, Logger } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Batcher, Database, ignoreOutage } from '../platform';
import { ProviderTasksRepository, type TaskKey } from '../providers';
import type { Order } from './order.entities';

/** A page may read its order many times a second. */
const APART_MS = 3_000;
const MAX_WAITING = 5_000;

/** Has a worker ask at once whether an open checkout was paid, because somebody is looking at its order. */
@Injectable()
export class CheckoutLooksService {
  private readonly logger = new Logger(CheckoutLooksService.name);
  private readonly recent = new LRUCache<string, true>({ max: 50_000, ttl: APART_MS });
  private readonly looks = new Batcher(
    (keys: TaskKey[]) => this.database.transaction((tx) => this.tasks.hurryPolls(tx, keys)).then(() => []),
    { lanes: 1, size: 500 },
  );

  constructor(
    private readonly database: Database,
    private readonly tasks: ProviderTasksRepository,
  ) {}

  /** Nobody waits for it. If it is lost, the next read or the next poll makes up for it. */
  lookAt({ saleId, checkoutId: id }: Pick<Order, 'saleId' | 'checkoutId'>): void {
    if (id === null || this.recent.has(id) || this.looks.waiting >= MAX_WAITING) return;
    this.recent.set(id, true);
    this.looks
      .add({ ownerId: saleId, id })
      .catch(ignoreOutage)
      .catch((error: unknown) => this.logger.error(error));
  }
}
