import { hash } from 'node:crypto';
import { idsOf, present, sortedBy } from '../platform';
import { Raffle } from '../seckill';

const BUCKETS = 256;

/** The tickets that have the ranks right `after` this one. */
export interface Run {
  after: number;
  ids: string[];
}

/**
 * Ranks tickets by `hash("<seed>:<beacon>:<listHash>:<id>")`, lowest first. It keeps only the ids, by the first byte of
 * their hashes, and sorts one such bucket at a time. So a million take little memory, and never hold the process up.
 */
export class Ranking {
  private readonly buckets = Array.from({ length: BUCKETS }, (): string[] => []);
  private readonly prefix: string;

  constructor({ seed, beacon, listHash }: Pick<Raffle, 'seed' | 'beacon' | 'listHash'>) {
    this.prefix = `${seed}:${present(beacon)}:${present(listHash)}:`;
  }

  add(ids: string[]): void {
    for (const id of ids) present(this.buckets[parseInt(this.hashOf(id).slice(0, 2), 16)]).push(id);
  }

  /** Yields the ids by rank, at least `size` at a time except at the end. It empties the ranking. */
  *runs(size: number): Generator<Run> {
    let run: Run = { after: 0, ids: [] };
    for (const bucket of this.buckets) {
      const hashed = bucket.splice(0).map((id) => ({ id, hash: this.hashOf(id) }));
      run.ids = run.ids.concat(idsOf(sortedBy(hashed, ({ hash }) => hash)));
      if (run.ids.length < size) continue;
      yield run;
      run = { after: run.after + run.ids.length, ids: [] };
    }
    if (run.ids.length > 0) yield run;
  }

  private hashOf(id: string): string {
    return hash('sha256', this.prefix + id);
  }
}
