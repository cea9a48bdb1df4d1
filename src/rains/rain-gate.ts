import { hash } from 'node:crypto';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { type GateImage, type GateSource, GateStore, type Images } from '../gate';
import { defineScript, groupBy, type Sql, sum, type Tx } from '../platform';
import type { WholeRain } from './rain.entities';
import { RainsRepository } from './rains.repository';
import { partOf, rainSubject } from './tap-entry';
import { winsIn, wonIn } from './tap-rules';
import type { Tap } from './wins.repository';

const MISSES = defineScript('refused', join(__dirname, 'misses.lua'));
/** Longer than it takes to close a round. */
const CLOSING_MS = 5_000;

export type Miss = Tap & { until: Date };

/** What a rain's gate holds. `tap.lua` reads it. */
@Injectable()
export class RainGate implements GateSource {
  constructor(
    private readonly rains: RainsRepository,
    private readonly store: GateStore,
  ) {}

  async push(rain: WholeRain): Promise<void> {
    await this.store.push(rainSubject(rain.id), imageOf(rain));
  }

  async images(sql: Sql, ids: string[]): Promise<Images> {
    return imagesOf(await this.rains.findWhole(sql, ids));
  }

  async lockImages(tx: Tx, ids: string[]): Promise<Images> {
    return imagesOf(await this.rains.lockWhole(tx, ids));
  }

  async rememberMisses(misses: Miss[]): Promise<void> {
    for (const [id, own] of groupBy(misses, ({ rainId }) => rainId))
      await this.setMisses(
        id,
        own.map((miss) => hash('sha1', partOf(miss) + miss.userId)),
        Math.max(...own.map(({ until }) => until.getTime())),
      );
  }

  /** They would outlast a round that was ended early. A round that is about to start takes them over. */
  async forgetMisses({ id, rounds }: WholeRain, now: Date): Promise<void> {
    if (rounds.every(({ startsAt, closedAt }) => closedAt || +startsAt > +now + CLOSING_MS))
      await this.setMisses(id, []);
  }

  private setMisses(id: string, taps: string[], untilMs?: number): Promise<unknown> {
    return this.store.run(MISSES, rainSubject(id), [JSON.stringify({ taps, untilMs })]);
  }
}

const imagesOf = (rains: Map<string, WholeRain>): Images =>
  new Map([...rains].map(([id, rain]) => [id, imageOf(rain)]));

export function imageOf({ rounds, winsPerUser, pace, pausedAt, version }: WholeRain): GateImage {
  const winCount = sum(rounds, wonIn);
  const unclosed = rounds.filter(({ closedAt }) => !closedAt);
  const firstStartMs = (some: typeof rounds) => Math.min(...some.map(({ startsAt }) => startsAt.getTime()));
  return {
    version: version + winCount,
    terms: {
      winsPerUser,
      even: pace === 'even',
      paused: pausedAt !== null,
      rounds: rounds.map((round) => ({
        startsAt: round.startsAt.getTime(),
        endsAt: round.endsAt.getTime(),
        wins: winsIn(round),
        won: wonIn(round),
      })),
    },
    opensAtMs: unclosed.length > 0 ? firstStartMs(unclosed) : 0,
    isOver: unclosed.length === 0,
    shutUntilMs: firstStartMs(unclosed.filter((round) => wonIn(round) < winsIn(round))),
    // Every lucky tap must reach the gate, to be remembered.
    soldOutUntilMs: 0,
    winWeight: winCount,
  };
}
