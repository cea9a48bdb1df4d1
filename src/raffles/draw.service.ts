import { Injectable, Logger } from '@nestjs/common';
import { createHash } from 'node:crypto';
import { Histogram } from 'prom-client';
import { Outbox } from '../events';
import { TicketsRepository } from '../lines';
import { Database, fromJsonText, keysetPages, Outage, present, RowWaits, Sql, Tx } from '../platform';
import { Drand, Raffle, Sale, SalesRepository, takesTickets } from '../seckill';
import { type Chain, roundAfter, timeOfRound } from '../verifier';
import { RafflesRepository } from './raffles.repository';
import { raffleView } from './raffles.view';
import { Ranking, type Run } from './ranking';

const IDS_PER_READ = 10_000;
const RANKS_PER_WRITE = 500;
/** Most of a draw is MySQL inserting ranks, and one statement uses only one core. */
const WRITES_AT_ONCE = 2;
/** Another worker takes over a draw whose worker is silent for this long. The lease only avoids double work. */
const LEASE_MS = 4_000;
const BEACON_RETRY_MS = 2_000;

const drawSeconds = new Histogram({
  name: 'qiang_draw_seconds',
  help: "How long the ranking of each raffle's tickets took.",
  buckets: [0.1, 1, 5, 20, 60],
});

/**
 * Takes a raffle from its close to its ranks. Each step stores its result once, and the ranks follow from those results
 * alone. So a draw that is cut short, or that two workers run, ends the same.
 */
@Injectable()
export class DrawService {
  private readonly logger = new Logger(DrawService.name);

  constructor(
    private readonly database: Database,
    private readonly rowWaits: RowWaits,
    private readonly sales: SalesRepository,
    private readonly raffles: RafflesRepository,
    private readonly tickets: TicketsRepository,
    private readonly drand: Drand,
    private readonly outbox: Outbox,
  ) {}

  /** Freezes the list, and ranks it if it needs no beacon or has one. `signal` stops it between two steps. */
  async advance(id: string, signal: AbortSignal): Promise<void> {
    if (!(await this.lease(id)) || !(await this.seal(id))) return;
    const raffle = await this.read(id);
    if (raffle.listHash === null) await this.freeze(raffle, signal);
    if (raffle.chain === null || raffle.beacon !== null) await this.rank(id, signal);
  }

  /** Stores the beacon of a frozen raffle, which makes it due for ranking, or else stores why drand did not give it. */
  async fetchBeacon(id: string): Promise<void> {
    if (!(await this.lease(id))) return;
    const { chain, round } = await this.read(id);
    const signed = await this.drand
      .signedRound(present(fromJsonText<Chain>(chain)), present(round))
      .catch(async (error: unknown) => {
        if (!(error instanceof Outage)) throw error;
        const trouble = `Round ${round} cannot be had: ${error.message}.`;
        this.logger.warn({ msg: 'a draw waits for its beacon', saleId: id, trouble });
        await this.database.session((sql) =>
          this.raffles.putOff(sql, id, { trouble, resumeAt: inMs(sql, BEACON_RETRY_MS) }),
        );
      });
    if (!signed) return;
    const { randomness: beacon, signature, previousSignature } = signed;
    const values = { beacon, signature, previousSignature, trouble: null, resumeAt: null };
    await this.setOnce(id, 'beacon', () => values);
  }

  private lease(id: string): Promise<boolean> {
    return this.database.session((sql) => this.raffles.lease(sql, id, inMs(sql, LEASE_MS)));
  }

  private async read(id: string): Promise<Raffle> {
    return present(await this.database.session((sql) => this.raffles.find(sql, id)));
  }

  /**
   * Closes the list for good, and returns whether the draw can go on. Batches of tickets take the same lock on the
   * sale, so every ticket that was confirmed is committed by now, and none can follow.
   */
  private seal(id: string): Promise<boolean> {
    return this.changeSale(id, (sale, tx) => {
      // An operator may just have moved the raffle's close, or closed the sale.
      if (sale.closedAt || sale.rafflePhase === 'drawn' || takesTickets(sale, tx.now)) return false;
      sale.rafflePhase = 'sealed';
      return true;
    });
  }

  /**
   * Publishes the hash of the list. The drand round is counted from the moment of that commit, however long the
   * hashing took, so that nobody can know the beacon before the hash is public.
   */
  private async freeze({ id, chain: chainJson }: Raffle, signal: AbortSignal): Promise<void> {
    const list = createHash('sha256');
    for await (const ids of this.listOf(id, signal)) list.update(ids.map((each) => `${each}\n`).join(''));
    const [listHash, chain] = [list.digest('hex'), fromJsonText<Chain>(chainJson)];
    return this.setOnce(id, 'listHash', ({ now }, closesAt) => {
      const frozenAt = now > closesAt ? now : closesAt;
      const round = chain && roundAfter(chain, frozenAt);
      const next = chain && round ? { resumeAt: timeOfRound(chain, round) } : { beacon: '' };
      return { listHash, frozenAt, round, ...next };
    });
  }

  private async rank(saleId: string, signal: AbortSignal): Promise<void> {
    const stopTimer = drawSeconds.startTimer();
    const ranking = new Ranking(await this.read(saleId));
    for await (const ids of this.listOf(saleId, signal)) ranking.add(ids);
    const runs = ranking.runs(RANKS_PER_WRITE);
    const writeInTurn = async () => {
      for (const run of runs) await this.step(saleId, signal, (tx) => this.write(tx, saleId, run));
    };
    await Promise.all(Array.from({ length: WRITES_AT_ONCE }, writeInTurn));
    await this.reveal(saleId);
    stopTimer();
  }

  /** A draw that was cut short may have stored any of its runs, and those are not written again. */
  private async write(tx: Tx, saleId: string, { after, ids }: Run): Promise<void> {
    if ((await this.tickets.countRanksAfter(tx, saleId, after, ids.length)) === ids.length) return;
    const ranks = ids.map((ticketId, index) => ({ saleId, number: after + index + 1, ticketId }));
    this.tickets.queueRanks(tx, ranks);
  }

  private reveal(id: string): Promise<void> {
    return this.changeSale(id, async (sale, tx) => {
      if (sale.closedAt || sale.rafflePhase === 'drawn') return;
      sale.rafflePhase = 'drawn';
      const raffle = { ...present(await this.raffles.find(tx, id)), drawnAt: tx.now };
      this.raffles.queueUpdate(tx, [raffle], ['drawnAt']);
      this.outbox.emit(tx, { 'raffle.drawn': [raffleView(raffle, sale, tx.now)] });
    });
  }

  /** The ids of the list, in order. */
  private listOf(saleId: string, signal: AbortSignal): AsyncIterable<string[]> {
    const after = (id: string) =>
      this.step(saleId, signal, (tx) => this.tickets.listedIdsAfter(tx, saleId, id, IDS_PER_READ));
    return keysetPages('', IDS_PER_READ, after, (id) => id);
  }

  /** Runs one short transaction of a long draw, and renews the lease in it. */
  private step<T>(id: string, signal: AbortSignal, work: (tx: Tx) => T | Promise<T>): Promise<T> {
    if (signal.aborted) throw new Outage('The process is stopping');
    return this.database.transaction(async (tx) => {
      const result = await work(tx);
      this.raffles.queueRenewal(tx, id, inMs(tx, LEASE_MS));
      return result;
    });
  }

  /** Stores the values, unless another worker has done so already, which shows in the column `first`. */
  private setOnce(
    id: string,
    first: keyof Raffle,
    valuesAt: (tx: Tx, closesAt: Date) => Partial<Raffle>,
  ): Promise<void> {
    return this.database.transaction(async (tx) => {
      const sale = present(await this.sales.find(tx, id));
      const raffle = present((await this.raffles.lock(tx, [id]))[0]);
      if (raffle[first] !== null) return;
      const values = valuesAt(tx, present(sale.raffleClosesAt));
      this.raffles.queueUpdate(tx, [Object.assign(raffle, values)], Object.keys(values) as (keyof Raffle)[]);
    });
  }

  private changeSale<T>(id: string, change: (sale: Sale, tx: Tx) => T | Promise<T>): Promise<T> {
    return this.rowWaits.change(id, () =>
      this.database.transaction(async (tx) => {
        const sale = present((await this.sales.lock(tx, [id]))[0]);
        const result = await change(sale, tx);
        this.sales.queueUpdate(tx, [sale], ['rafflePhase']);
        return result;
      }),
    );
  }
}

const inMs = ({ now }: Sql, offsetMs: number) => new Date(now.getTime() + offsetMs);
