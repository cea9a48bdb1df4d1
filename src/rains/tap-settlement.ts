import { Injectable } from '@nestjs/common';
import { Outbox } from '../events';
import { GATE_LAG_MS, type Outcome, type SettlementBatch, skipQuiet } from '../gate';
import { indexBy, type Locking, newId, present, traced, traceOf, Tx, underLock } from '../platform';
import { Ledger, type LockedWallets } from '../wallets';
import { imageOf, type Miss, RainGate } from './rain-gate';
import { type WholeRain, type WholeRound, Win } from './rain.entities';
import { RainsRepository } from './rains.repository';
import { winView } from './rains.view';
import { type TapRequest, type TapEntry, type TapWin, tapWinOf } from './tap-entry';
import { drawWin, freeBy, whyShut, wonIn } from './tap-rules';
import { nameOfTap, nameOfTapper, type Tap, WinsRepository } from './wins.repository';

const tapOf = ({ subjectId, userId, ask }: TapEntry): Tap => ({
  rainId: subjectId,
  userId,
  round: ask.round,
  tap: ask.tap,
});

/** Turns a batch of lucky taps into shares in wallets and prizes, in one MySQL transaction, under the row locks of their rains. */
@Injectable()
export class TapSettlement {
  constructor(
    private readonly rains: RainsRepository,
    private readonly wins: WinsRepository,
    private readonly ledger: Ledger,
    private readonly gate: RainGate,
    private readonly outbox: Outbox,
  ) {}

  open(tx: Tx, entries: TapEntry[]): Locking<SettlementBatch<TapRequest, unknown, TapWin>> {
    const taps = entries.map(tapOf);
    return underLock(
      this.rains.lockWhole(
        tx,
        taps.map(({ rainId }) => rainId),
      ),
      [this.wins.ofTaps(tx, taps), this.wins.countsOf(tx, taps), this.ledger.lockOrSkip(tx, taps)],
      async (rains, wins, counts, wallets) => {
        skipQuiet(tx, rains.values());
        await wallets.recall(entries.filter((each) => rains.get(each.subjectId)?.senderId === each.userId));
        return new TapBatch(
          tx,
          rains,
          indexBy(wins, nameOfTap),
          new Map(counts.map((each) => [nameOfTapper(each), each.wins])),
          wallets,
          (batch) => this.write(tx, batch),
        );
      },
    );
  }

  private write(tx: Tx, { rains, added, changed, misses, wallets }: TapBatch): void {
    this.rains.queueRounds(tx, changed);
    if (misses.length > 0) tx.afterCommit(() => this.gate.rememberMisses(misses));
    this.wins.queueInsert(tx, added);
    const won = added.map((win) => traced(winView(win, present(rains.get(win.rainId))), traceOf(win)));
    this.outbox.emit(tx, { 'rain.won': won });
    for (const { id, userId, amount, rainId } of added)
      if (amount > 0)
        wallets.credit({ entryId: id, userId, amount, rainId, kind: 'rain_won' }, { ripens: true });
    wallets.write();
  }
}

class TapBatch implements SettlementBatch<TapRequest, unknown, TapWin> {
  readonly added: Win[] = [];
  readonly misses: Miss[] = [];
  readonly changed = new Set<WholeRound>();
  readonly write = (): void => this.store(this);

  constructor(
    private readonly tx: Tx,
    readonly rains: Map<string, WholeRain>,
    private readonly wins: Map<string, Win>,
    private readonly winCounts: Map<string, number>,
    readonly wallets: LockedWallets,
    private readonly store: (batch: TapBatch) => void,
  ) {}

  earlierWin(entry: TapEntry): Outcome<TapWin> | undefined {
    const win = this.wins.get(nameOfTap(tapOf(entry)));
    return win && { win: tapWinOf(win), repeat: win.entryId !== entry.id };
  }

  isBlocked({ userId }: TapEntry): boolean {
    return this.wallets.isBusy(userId);
  }

  /** The same rules, in the same order, as `tap.lua`. */
  decide(entry: TapEntry, atMs: number): Outcome<TapWin> {
    const tap = tapOf(entry);
    const rain = this.rains.get(tap.rainId);
    const round = rain?.rounds[tap.round - 1];
    if (!rain || !round) return { reason: 'not_found' };
    const reason = whyShut(rain, round, atMs, entry.grant ? GATE_LAG_MS : 0);
    if (reason || entry.ask.isBarred) return { reason: reason ?? 'not_eligible' };
    const [won, ownWins] = [wonIn(round), this.winCounts.get(nameOfTapper(tap)) ?? 0];
    // Later taps may have been settled first, so an admitted one is judged by what has come free until now.
    const freeAtMs = entry.grant ? Math.max(atMs, this.tx.now.getTime()) : atMs;
    if (won >= freeBy(round, rain.pace, freeAtMs) || ownWins >= rain.winsPerUser) {
      this.misses.push({ ...tap, until: round.endsAt });
      return { reason: 'sold_out' };
    }

    const network = entry.ask.network ?? null;
    const row = { ...tap, id: newId(this.tx.now), entryId: entry.id, network, ...drawWin(rain, round) };
    this.winCounts.set(nameOfTapper(tap), ownWins + 1);
    this.wins.set(nameOfTap(tap), row);
    this.changed.add(round);
    this.added.push(traced(row));
    return { win: tapWinOf(row) };
  }

  imageOf(id: string) {
    const rain = this.rains.get(id);
    return rain && imageOf(rain);
  }
}
