import { Inject, Injectable } from '@nestjs/common';
import { randomBytes } from 'node:crypto';
import {
  Batcher,
  type Code,
  currentSpan,
  during,
  NotSent,
  Outage,
  present,
  RedisProof,
  SETTINGS,
  type Settings,
} from '../../platform';
import { type Entry, entryIn, nameOf } from '../entry';
import { LANES, partitionOf } from '../gate-keys';
import { JournalQueue } from '../journal/journal.processor';
import { RushKinds } from '../rush-kind';
import { GateStore } from '../store/gate-store';
import { gateBatchOf } from './gate-batch';

/** Keeps one call to about a millisecond of Redis's time. */
const BATCH_SIZE = 128;
const WORD_BYTES = 7;
/** A draw takes two random words, and very rarely a few more. */
const WORDS_PER_ENTRY = 2;
const SPARE_WORDS = 16;

/**
 * What the gate says of an entry: a refusal's code, the user's pending entry, or one of these.
 * - `holder`: the user may hold something, so MySQL must be asked first.
 * - `contested`: what is left has been deducted for entries that may yet be rejected.
 * - `stale`: there is no gate, or its image is too old to refuse by.
 * - `unanswered` may have been admitted, and `unsent` was not.
 */
export type GateReply =
  Code | Entry | 'admitted' | 'holder' | 'contested' | 'stale' | 'unanswered' | 'unsent';

/** Has a gate check, deduct and journal. The entries of one subject that arrive in one turn of the event loop share one call. */
@Injectable()
export class PreDeduction {
  private readonly batches = new Map<string, Batcher<Entry, GateReply>>();

  constructor(
    private readonly kinds: RushKinds,
    private readonly store: GateStore,
    private readonly queue: JournalQueue,
    private readonly proof: RedisProof,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  ask(entry: Entry): Promise<GateReply> {
    if (this.proof.isUnfit) return Promise.resolve('unsent');
    const name = nameOf(entry);
    let batch = this.batches.get(name);
    if (!batch) {
      batch = new Batcher((entries) => this.askTogether(name, entries), {
        lanes: Infinity,
        size: BATCH_SIZE,
      });
      this.batches.set(name, batch);
    }
    const replying = batch.add(entry);
    const span = currentSpan()?.child('gate', 'client');
    return span
      ? during(
          span,
          () => replying,
          (reply) => attributesOf(entry, reply),
        )
      : replying;
  }

  private async askTogether(name: string, entries: Entry[]): Promise<GateReply[]> {
    this.batches.delete(name);
    const first = present(entries[0]);
    const random = randomBytes(WORD_BYTES * (WORDS_PER_ENTRY * entries.length + SPARE_WORDS));
    const { admit, settlement } = this.kinds.get(first.kind);
    const lanes = settlement.openUnlocked ? LANES.length : 1;
    const args = [name, gateBatchOf(entries), this.settings.journalLimit, random, lanes];
    try {
      const reply = await this.store.run<string | null>(admit, first, args);
      if (reply === null) return entries.map(() => 'stale');
      const { answers, wake } = JSON.parse(reply) as { answers: string[]; wake?: number };
      if (wake) this.queue.call({ partition: partitionOf(first.subjectId), number: wake });
      return answers.map((answer, index) => decode(answer, present(entries[index])));
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      return entries.map(() => (error instanceof NotSent ? 'unsent' : 'unanswered'));
    }
  }
}

const attributesOf = (entry: Entry, reply: GateReply) => ({
  'qiang.subject': nameOf(entry),
  'qiang.gate.reply': typeof reply === 'string' ? reply : 'pending',
});

function decode(answer: string, entry: Entry): GateReply {
  if (!answer.startsWith('{')) return (answer || 'admitted') as GateReply;
  const pending = entryIn(entry, answer);
  // Finding this very entry pending means that the script ran twice, after a lost reply.
  return pending.id === entry.id ? 'admitted' : pending;
}
