import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { BlockedUsers, ChallengesService, RateLimits } from '../access';
import { AdmissionService, type Attempt, gateRefusal, KnownHolders } from '../gate';
import { Answer, instantAt, type Refusal, refuse, toJsonText } from '../platform';
import { Passes } from '../rooms';
import { SALE, saleSubject } from '../seckill';
import type { PurchaseDto } from './orders.dto';
import { pendingPurchaseView } from './orders.view';
import { digestOf, type PurchaseRequest, type PurchaseWin } from './purchase-entry';
import { type Purchased, PurchaseRepeatsService, type BuyerRequest } from './purchase-repeats.service';
import { isEligible, type KeyTerms, lacksKey } from './purchase-rules';

type SoldOutTerms = KeyTerms & { group?: string; room?: string };

@Injectable()
export class PurchasesService {
  /** A raffle has no gate to refuse its crowd, and never becomes anything else. It may be hidden, though. */
  private readonly raffles = new LRUCache<string, true>({ max: 1_000, ttl: 1_000 });

  constructor(
    private readonly blocked: BlockedUsers,
    private readonly holders: KnownHolders,
    private readonly limits: RateLimits,
    private readonly challenges: ChallengesService,
    private readonly passes: Passes,
    private readonly admission: AdmissionService,
    private readonly repeats: PurchaseRepeatsService,
  ) {}

  /** Most of a crowd is refused here, from this process's memory, and without even the cost of a promise. */
  purchase(attempt: Attempt<PurchaseDto>, key: string | undefined): Refusal | Promise<Purchased> {
    const { caller, subjectId: saleId, body: dto } = attempt;
    if (this.blocked.has(caller.userId)) return refuse('blocked');
    if (this.raffles.has(saleId)) return refuse('raffle_only');
    const uncalled = this.passes.refusalFromMemory(saleId, caller.userId, dto.pass);
    if (uncalled) return uncalled;
    const ask: PurchaseRequest = {
      quantity: dto.quantity ?? 1,
      expectedPrice: dto.expectedPrice,
      metadata: toJsonText(dto.metadata) ?? undefined,
      groups: caller.groups.length > 0 ? caller.groups : undefined,
    };
    if (this.isSurelySoldOut(saleId, caller.userId, ask, key)) return refuse('sold_out');
    return this.buy(attempt, ask, key);
  }

  private async buy(attempt: Attempt<PurchaseDto>, ask: PurchaseRequest, key: string | undefined) {
    const { caller, subjectId: saleId, body: dto } = attempt;
    const { userId } = caller;
    const limited = await this.limits.countAttempt(caller, saleId);
    if (limited) return limited;
    // A bad solution or pass is not refused here: the gate may need none, as for a winner who asks again.
    if (dto.solution) ask.proved = await this.challenges.isSolved(userId, saleId, dto.solution);
    if (dto.pass) Object.assign(ask, await this.passes.check(saleId, userId, dto.pass));

    const request = { saleId, userId, ask, digest: key === undefined ? undefined : digestOf(key) };
    return (
      (await this.enter(request, attempt)) ?? (await this.enter(request, attempt)) ?? refuse('try_again')
    );
  }

  /**
   * Runs `purchase.lua` in Redis, which refuses the purchase, or deducts its units for the journal. Then it waits up
   * to 2 s for a worker to commit it through `purchase-settlement.ts` and publish the outcome. Returns nothing if
   * an open purchase was in the way that has ended since, which calls for a second try.
   */
  private async enter(request: BuyerRequest, attempt: Attempt<PurchaseDto>) {
    const { saleId, userId, ask, digest } = request;
    const entry = { kind: SALE, subjectId: saleId, userId, ask, key: digest };
    const result = await this.admission.enter<PurchaseRequest, PurchaseWin, Purchased>(entry, attempt, () =>
      this.repeats.lookUp(request),
    );
    if ('earlier' in result) return result.earlier;
    if ('reason' in result && result.reason === 'raffle_only') this.raffles.set(saleId, true);
    if ('reason' in result && result.reason === 'pass_required') return this.passes.refusalFor(saleId);
    // Not committed in time, or not waited for: 202, and the client polls.
    if ('pending' in result) return this.repeats.answerPending(request, result.pending);
    if ('reason' in result && result.reason !== 'purchase_in_progress')
      return gateRefusal(result.reason, ask);
    // The user has an open purchase, or has used this key: 200 with that purchase.
    if (!('win' in result) || !result.win) return this.repeats.answerEarlier(request);

    const [orderId, payByMs, status] = result.win;
    const purchase = pendingPurchaseView(result.entryId, saleId, userId, ask);
    return new Answer(201, Object.assign(purchase, { status, orderId, payBy: instantAt(payByMs) }));
  }

  /** Whether the gate would answer `sold_out`, and none of the refusals that come before it. */
  private isSurelySoldOut(
    saleId: string,
    userId: string,
    ask: PurchaseRequest,
    key: string | undefined,
  ): boolean {
    const terms = this.holders.soldOutFor<SoldOutTerms>(saleSubject(saleId), userId);
    if (!terms || terms.room || !isEligible(ask, terms.group ?? null) || lacksKey(terms, key)) return false;
    return ask.quantity <= terms.perUserLimit && (ask.expectedPrice ?? terms.price) === terms.price;
  }
}
