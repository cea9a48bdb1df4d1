import { Injectable } from '@nestjs/common';
import { type Caller, RateLimits } from '../access';
import { JournalFlusher } from '../gate';
import { Door } from '../lines';
import { weightWith } from '../orders';
import { Batcher, Batching, distinct, ignoreOutage, Refusal, toJsonText, withDeadline } from '../platform';
import { InventoryService } from '../seckill';
import { LinesService } from './lines.service';
import { TicketDto } from './raffles.dto';
import { TicketBatch, type Ticketed, type TicketRequest } from './ticket-batch';

const BATCH_SIZE = 1_000;
const FLUSH_TIMEOUT_MS = 2_000;

/**
 * Tickets are not scarce, so there is nothing for a gate to deduct. They go straight into shared transactions, and no
 * answer is ever provisional: a raffle's list is whole the moment that its sale's row is sealed.
 */
@Injectable()
export class TicketsService {
  private readonly requests = this.batching.queue({
    name: 'ticket',
    size: BATCH_SIZE,
    weightOf: ({ ask }: TicketRequest) => weightWith(ask?.metadata ?? undefined),
    subjectOf: ({ saleId }) => saleId,
    homeOf: ({ saleId }) => saleId,
    commonRowOf: this.inventory.quotaIdOf,
    open: async (tx, requests) => new TicketBatch(tx, await this.lines.lock(tx, requests)),
  });

  /** Those who ask meanwhile share the next flush. */
  private readonly flushes = new Batcher<string, void>(
    (saleIds) => Promise.all(this.flusher.flushEach(distinct(saleIds)).values()).then(() => []),
    { lanes: 1, size: Infinity },
  );

  constructor(
    private readonly batching: Batching,
    private readonly door: Door,
    private readonly limits: RateLimits,
    private readonly inventory: InventoryService,
    private readonly lines: LinesService,
    private readonly flusher: JournalFlusher,
  ) {}

  async take(caller: Caller, saleId: string, dto: TicketDto): Promise<Ticketed> {
    const entrant = await this.door.admit(caller, saleId, dto.solution);
    if (entrant instanceof Refusal) return entrant;
    const request = {
      saleId,
      userId: caller.userId,
      ask: { ...entrant, metadata: toJsonText(dto.metadata) },
    };
    const answer = await this.requests.add(request);
    if (!(answer instanceof Refusal) || answer.code !== 'not_sold_out') return answer;
    // The gate may have told this user `sold_out` for units whose purchases are still in the journal.
    await withDeadline(this.flushes.add(saleId), FLUSH_TIMEOUT_MS, 'The journal').catch(ignoreOutage);
    return this.requests.add(request);
  }

  async withdraw(caller: Caller, saleId: string): Promise<Ticketed> {
    return (
      (await this.limits.countAttempt(caller, saleId)) ?? this.requests.add({ saleId, userId: caller.userId })
    );
  }
}
