import { Inject, Injectable } from '@nestjs/common';
import { Batcher, SETTINGS, type Settings } from '../platform';
import type { Entry, Outcome } from './entry';
import { Settlement } from './settlement';

/** An entry that has queued this long is turned away, so that a stalled MySQL leaves no request hanging. */
const MAX_QUEUED_MS = 2_000;

/** Hands entries straight to settlement, for subjects with no gate and while Redis is away. */
@Injectable()
export class DirectPath {
  private readonly batches = new Batcher<{ entry: Entry; queuedAtMs: number }, Outcome>(
    async (queued) => {
      const fresh = queued.filter(({ queuedAtMs }) => performance.now() - queuedAtMs < MAX_QUEUED_MS);
      const outcomes = await this.settlement.settle(fresh.map(({ entry }) => entry));
      return queued.map(({ entry }) => outcomes.get(entry.id) ?? { reason: 'try_again' });
    },
    { lanes: 2, size: 500 },
  );

  constructor(
    private readonly settlement: Settlement,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  settle(entry: Entry): Promise<Outcome> {
    if (this.batches.waiting >= this.settings.directLimit) return Promise.resolve({ reason: 'try_again' });
    return this.batches.add({ entry, queuedAtMs: performance.now() });
  }
}
