import { Injectable } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import { Clock, type Code, currentTrace, newId, Outage } from '../../platform';
import type { Entry, Outcome } from '../entry';
import { KnownHolders } from '../holders/known-holders';
import { SettlementService } from '../settlement/settlement.service';
import type { Attempt } from './attempt';
import { GateLoader } from './gate-loader';
import { PreDeduction } from './pre-deduction';
import { WAIT_MS, WaitingRequests } from './waiting-requests';

const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 200;

/** What a request puts into its entry. */
export type EntryRequest<Ask = unknown> = Pick<
  Entry<Ask>,
  'kind' | 'subjectId' | 'userId' | 'ask' | 'part' | 'key' | 'boundTo'
>;

/** Asks MySQL about a user who may hold something. It gives the answer to a repeat, or what the gate's rules need to know. */
export type LookUp<Earlier> = () => Promise<{ earlier: Earlier } | { standing: object }>;

/** A committed win, which is an earlier request's if `repeat`; an entry still in the journal; a refusal; or what `lookUp` found. */
export type Admission<Ask = unknown, Win = unknown, Earlier = unknown> =
  | { entryId: string; win: Win; repeat?: boolean }
  | { pending: Entry<Ask> }
  | { reason: Code }
  | { earlier: Earlier };

/** The way in: takes a request through its gate, or around it, and waits for the commit. */
@Injectable()
export class AdmissionService {
  constructor(
    private readonly clock: Clock,
    private readonly preDeduction: PreDeduction,
    private readonly waiters: WaitingRequests,
    private readonly settlement: SettlementService,
    private readonly loader: GateLoader,
    private readonly holders: KnownHolders,
  ) {}

  async enter<Ask, Win, Earlier>(
    request: EntryRequest<Ask>,
    { wait, request: origin }: Attempt<unknown>,
    lookUp: LookUp<Earlier>,
  ): Promise<Admission<Ask, Win, Earlier>> {
    const entry = this.entryOf(request, wait ? this.waiters.address : undefined);
    const outcome = wait ? this.waiters.expect(entry.id) : undefined;
    try {
      const passed = await this.pass(entry, lookUp, wait);
      if (passed !== 'admitted') {
        if ('reason' in passed && entry.doubtful) origin.isRejectionStored = true;
        return passed as Admission<Ask, Win, Earlier>;
      }
      const settled = await outcome;
      if (settled && 'reason' in settled) origin.isRejectionStored = true;
      return (settled ? admissionOf(entry, settled) : { pending: entry }) as Admission<Ask, Win, Earlier>;
    } finally {
      this.waiters.forget(entry.id);
    }
  }

  /** Commits a request that binds its key to an earlier entry, which must be committed too. */
  async bindNow(request: EntryRequest): Promise<void> {
    await this.settlement.settleDirectly(this.entryOf(request));
  }

  /** Journals a request that binds its key to an earlier entry, so that it is settled after that one. */
  async bindLater(request: EntryRequest): Promise<void> {
    if ((await this.preDeduction.ask(this.entryOf(request))) !== 'admitted')
      throw new Outage('The gate took no binding');
  }

  /** The fields are named one by one, which gives all entries one shape and keeps them quick to serialise. */
  private entryOf(request: EntryRequest, replyTo?: string): Entry {
    const { kind, subjectId, userId, ask, part, key, boundTo } = request;
    const now = this.clock.now();
    const [id, at, trace] = [newId(now), now.getTime(), currentTrace()];
    return { id, kind, subjectId, userId, ask, part, key, boundTo, standing: undefined, at, replyTo, trace };
  }

  /** Asks the gate until it admits the entry, or until its refusal is sure. */
  private async pass(entry: Entry, lookUp: LookUp<unknown>, wait: boolean): Promise<Admission | 'admitted'> {
    const deadlineMs = performance.now() + WAIT_MS;
    for (let pauseMs = 0; ;) {
      const ungated = this.loader.whyUngated(entry);
      if (ungated) return ungated === 'unknown' ? { reason: 'not_found' } : this.goDirect(entry);

      const reply = await this.preDeduction.ask(entry);
      if (reply === 'admitted') return reply;
      const leftMs = deadlineMs - performance.now();
      if (reply === 'unsent' || reply === 'unanswered') return this.goAround(entry, reply === 'unanswered');
      if (reply === 'try_again' || (reply === 'stale' && leftMs <= 0)) return { reason: 'try_again' };

      // How the pending entries end decides this one's answer, so a request that waits at all waits for that.
      const waitsForOthers = (reply === 'contested' || typeof reply === 'object') && wait && leftMs > 0;
      if (reply === 'stale' || waitsForOthers) {
        if (reply === 'stale') await this.loader.load(entry);
        if (waitsForOthers || pauseMs > 0) await sleep(pauseMs || FIRST_PAUSE_MS);
        pauseMs = Math.min(2 * (pauseMs || FIRST_PAUSE_MS), LONGEST_PAUSE_MS);
        entry.standing = undefined;
        continue;
      }
      if (typeof reply === 'object') return { pending: reply };

      // Redis may have forgotten a winner, so only MySQL can say that this user is none.
      const refusal = reply === 'holder' ? undefined : { reason: reply === 'contested' ? 'sold_out' : reply };
      if (refusal && !entry.standing && !(await this.holders.mayHold(entry))) return refusal;
      const found = await lookUp();
      if ('earlier' in found) return found;
      if (refusal && entry.standing) return refusal;
      entry.standing = found.standing;
    }
  }

  /** While Redis is away, a sold-out crowd can still be refused from memory. */
  private async goAround(entry: Entry, doubtful: boolean): Promise<Admission> {
    entry.doubtful = doubtful;
    const admission = await this.goDirect(entry);
    if ('reason' in admission && admission.reason === 'sold_out') this.holders.noteRefusal(entry);
    return admission;
  }

  private async goDirect(entry: Entry): Promise<Admission> {
    return admissionOf(entry, await this.settlement.settleDirectly(entry));
  }
}

function admissionOf(entry: Entry, outcome: Outcome): Admission {
  return 'win' in outcome ? { entryId: entry.id, win: outcome.win, repeat: outcome.repeat } : outcome;
}
