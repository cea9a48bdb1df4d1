import { Injectable } from '@nestjs/common';
import { join } from 'node:path';
import { defineScript, type Locking, present, type Script, type Sql, type Tx } from '../platform';
import type { Entry, Outcome } from './entry';
import type { GateImage } from './store/gate-image';

/** A kind of rush, such as packets or sales. Its module registers it. `docs/guides/new-kind-of-rush.md` has the recipe. */
export interface RushKind<Ask = unknown, Grant = unknown, Win = unknown> {
  /** It is stored, in entries, in Redis keys and in MySQL. */
  name: string;
  /** The path of the Lua file that defines `admit`, as `admission/admit.lua` describes. */
  rules: string;
  gate: GateSource;
  winners: WinnerSource;
  settlement: {
    /** Locks the entries' subjects, and reads what it takes to decide them. */
    open(tx: Tx, entries: Entry<Ask, Grant>[]): Locking<SettlementBatch<Ask, Grant, Win>>;
    /** Only for a kind whose entries may settle in any order. Several workers then share one subject. */
    openUnlocked?(tx: Tx, entries: Entry<Ask, Grant>[]): Promise<UnlockedBatch<Ask, Grant, Win>>;
    /** An entry weighs 1. One that stores much text must weigh more, or a batch could outgrow a statement. */
    weightOf?(entry: Entry<Ask, Grant>): number;
    /** A row that `open` locks for several subjects, such as their promotion's limit. */
    commonRowOf?(subjectId: string): string | undefined;
  };
}

/** A subject that never has a gate is `direct`. An unknown one is left out. */
export type Images = Map<string, GateImage | 'direct'>;

export interface GateSource {
  images(sql: Sql, ids: string[]): Promise<Images>;
  /** The same under the subjects' row locks. */
  lockImages(tx: Tx, ids: string[]): Promise<Images>;
}

export type Holder = Pick<Entry, 'subjectId' | 'userId'>;

export interface WinRow {
  userId: string;
  /** Its part of the image's `winWeight`. */
  weight: number;
  cursor: string | number;
}

/** Who has ever won in a subject, whatever became of the win. */
export interface WinnerSource {
  /** Rows that have a winner's `userId`, with the index that finds them by that and by the subject's id in `column`. */
  readonly holders: { from: string; column: string };
  /** In the order in which they were won. The first page's cursor is empty. */
  winsAfter(sql: Sql, subjectId: string, cursor: WinRow['cursor'], limit: number): Promise<WinRow[]>;
}

/** The locked rows of a batch's subjects. It decides entries one by one in memory, then writes them all. */
export interface SettlementBatch<Ask = unknown, Grant = unknown, Win = unknown> {
  /** The committed win that this entry is a replay or a repeat of. It stands before any rule. */
  earlierWin(entry: Entry<Ask, Grant>): Outcome<Win> | undefined;
  /** Whether someone else has locked a row that only this entry needs. It is then set aside, and tried again. */
  isBlocked?(entry: Entry<Ask, Grant>): boolean;
  /** Applies the rules as of `atMs`, the time of admission. */
  decide(entry: Entry<Ask, Grant>, atMs: number): Outcome<Win>;
  /** After the decisions so far. */
  imageOf(subjectId: string): GateImage | 'direct' | undefined;
  write(): void;
}

/**
 * A batch that decides from rows that it has not locked, and only plain wins. Its `write` locks the subjects with the
 * commit. That must fail unless each win still stands, as `SettlementBatch` would find, and its subject has not ended.
 */
export interface UnlockedBatch<Ask = unknown, Grant = unknown, Win = unknown> {
  /** Nothing for an entry that has to be decided under the lock. */
  win(entry: Entry<Ask, Grant>, atMs: number): Outcome<Win> | undefined;
  /** After the commit. */
  imageOf(subjectId: string): GateImage | 'direct' | undefined;
  write(): void;
}

@Injectable()
export class RushKinds {
  private readonly kinds = new Map<string, RushKind & { admit: Script }>();

  register<Ask, Grant, Win>(kind: RushKind<Ask, Grant, Win>): void {
    const admit = defineScript('refused', join(__dirname, 'admission/admit.lua'), { '<rules>': kind.rules });
    this.kinds.set(kind.name, { ...kind, admit });
  }

  get(name: string) {
    return present(this.kinds.get(name));
  }

  has(name: string): boolean {
    return this.kinds.has(name);
  }
}
