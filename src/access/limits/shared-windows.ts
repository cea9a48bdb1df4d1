import { Inject, Injectable } from '@nestjs/common';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { Batcher, defineScript, ignoreOutage, present, Redis, type Settings, SETTINGS } from '../../platform';
import { LocalWindows } from './local-windows';
import type { Full, Window } from './window';

const SCRIPT = defineScript('refused', join(__dirname, 'windows.lua'));
const CLUSTER_SHARDS = 16;
/** Keeps one call to about a millisecond of Redis's time. */
const BATCH_SIZE = 256;

type Refused = [request: number, window: number, waitMs: number, guesses: string[]];

interface Shard {
  /** It holds the keys' hash tag, so no text that follows can choose another. */
  prefix: string;
  batches: Batcher<Window[], Full | undefined>;
}

/** Sliding windows that all processes share. The requests of one turn of the event loop share one call. */
@Injectable()
export class SharedWindows {
  private readonly shards: Shard[];
  private readonly local = new LocalWindows();

  constructor(
    private readonly redis: Redis,
    @Inject(SETTINGS) { redisMode }: Settings,
  ) {
    this.shards = Array.from({ length: redisMode === 'cluster' ? CLUSTER_SHARDS : 1 }, (_, index) => {
      const prefix = redis.key(index, 'limits:');
      const options = { lanes: Infinity, size: BATCH_SIZE };
      return { prefix, batches: new Batcher((requests) => this.takeTogether(prefix, requests), options) };
    });
  }

  /** Counts a request in all of its windows, or in none and says which is full. */
  take(windows: Window[]): Promise<Full | undefined> {
    const shard = this.shardOf(present(windows[0]));
    const split = windows.findIndex((window) => this.shardOf(window) !== shard);
    if (split < 0) return shard.batches.add(windows);
    return this.takeInTurn(shard, windows.slice(0, split), windows.slice(split));
  }

  async remove(window: Pick<Window, 'owner' | 'name'>): Promise<void> {
    const key = this.shardOf(window).prefix + window.name;
    await this.redis.call(key, (client) => client.unlink(key));
  }

  /** No script spans two nodes, so what the first has counted is given back if the second refuses. */
  private async takeInTurn(shard: Shard, first: Window[], rest: Window[]): Promise<Full | undefined> {
    const fullAtFirst = await shard.batches.add(first);
    if (fullAtFirst) return fullAtFirst;
    const full = await this.take(rest);
    // A guess stays, since it may be one that an earlier request was counted for.
    for (const { name } of full ? first.filter(({ guess }) => guess === undefined) : []) {
      const key = shard.prefix + name;
      await this.redis.call(key, (client) => client.lpop(key)).catch(ignoreOutage);
    }
    return full;
  }

  private async takeTogether(prefix: string, requests: Window[][]): Promise<(Full | undefined)[]> {
    const keys: string[] = [];
    for (const windows of requests) for (const { name } of windows) keys.push(prefix + name);
    const plan = JSON.stringify(requests.map((windows) => windows.map(ruleOf)));
    const refused = await this.redis.run<Refused[]>(SCRIPT, keys, [plan]).catch(ignoreOutage);
    if (!refused) return requests.map((windows) => this.local.take(windows));

    const results = new Array<Full | undefined>(requests.length);
    for (const [request, window, waitMs, guesses] of refused)
      results[request] = { name: present(requests[request]?.[window]).name, waitMs, guesses };
    return results;
  }

  private shardOf({ owner }: Pick<Window, 'owner'>): Shard {
    return present(this.shards[this.shards.length === 1 ? 0 : crc32(owner) % this.shards.length]);
  }
}

function ruleOf({ rate: { count, windowMs }, guess }: Window): (string | number)[] {
  return guess === undefined ? [count, windowMs] : [count, windowMs, guess];
}
