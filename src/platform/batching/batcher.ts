import { groupBy } from '../collections';
import { within } from '../telemetry/tracing';

export interface BatcherOptions<In> {
  /** How many batches may run at once. */
  lanes: number;
  /** The most items in one batch, or their greatest weight. An item that is heavier goes alone. */
  size: number;
  weightOf?: (item: In) => number;
  /** A batch holds items of one group: that of the item which has waited longest. */
  groupOf?: (item: In) => unknown;
}

interface Queued<In, Out> {
  item: In;
  resolve: (result: Out) => void;
  reject: (error: unknown) => void;
}

/**
 * Runs the items that arrive in one turn of the event loop, or while all lanes are busy, as one batch.
 * It adds no delay when idle, and batches grow with the load. Callers bound the queue by `waiting`.
 */
export class Batcher<In, Out> {
  private queue: Queued<In, Out>[] = [];
  private running = 0;
  private scheduled = false;

  /** `run` returns one result for each item, in order. */
  constructor(
    private readonly run: (items: In[]) => Promise<Out[]>,
    private readonly options: BatcherOptions<In>,
  ) {}

  get waiting(): number {
    return this.queue.length;
  }

  add(item: In): Promise<Out> {
    return new Promise((resolve, reject) => {
      this.queue.push({ item, resolve, reject });
      this.schedule();
    });
  }

  private schedule(): void {
    if (this.scheduled || this.queue.length === 0) return;
    this.scheduled = true;
    setImmediate(() => {
      this.scheduled = false;
      while (this.queue.length > 0 && this.running < this.options.lanes) {
        // It serves all its items, so it is in the trace of none.
        void within(undefined, () => this.runBatch(this.takeNext()));
      }
    });
  }

  private takeNext(): Queued<In, Out>[] {
    const { groupOf } = this.options;
    if (!groupOf) return this.queue.splice(0, this.fittingOf(this.queue));
    const [group = []] = groupBy(this.queue, ({ item }) => groupOf(item)).values();
    const taken = new Set(group.slice(0, this.fittingOf(group)));
    this.queue = this.queue.filter((queued) => !taken.has(queued));
    return [...taken];
  }

  private fittingOf(queue: Queued<In, Out>[]): number {
    const { size, weightOf } = this.options;
    if (!weightOf) return size;
    let weight = 0;
    const overflowing = queue.findIndex(({ item }) => (weight += weightOf(item)) > size);
    return overflowing < 0 ? queue.length : Math.max(overflowing, 1);
  }

  private async runBatch(batch: Queued<In, Out>[]): Promise<void> {
    this.running++;
    try {
      const results = await this.run(batch.map(({ item }) => item));
      batch.forEach(({ resolve }, index) => resolve(results[index] as Out));
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
    this.running--;
    this.schedule();
  }
}
