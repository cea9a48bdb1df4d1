import { present } from '../../platform';
import { SET_ASIDE_PAUSE_MS } from '../settlement/settlement.service';
import { START } from './journal';
import { type JournalPage, partOf, type Slice } from './journal-page';

/**
 * Where a consumer reads next. Settled records are deleted, so that is usually the start. It reads on past the
 * records that must stay: those of a subject that is held up, and entries that settlement has set aside.
 */
export class ReadingPosition {
  private lastId = START;
  private readonly passedOver = new Set<string>();
  /** By record. Its other entries are settled, and need not be again. */
  private readonly setAsideIds = new Map<string, Set<string>>();
  /** When to come back for those. */
  private returnAtMs = Infinity;
  /** It comes back only once it has got past them, so that however many they are, those behind get their turn. */
  private isAmongSetAside = false;

  constructor(private readonly isHeldUp: (subjectId: string) => boolean) {}

  /** Whether it has passed over entries that it must come back to. */
  get isWaiting(): boolean {
    return this.passedOver.size > 0 || this.returnAtMs < Infinity;
  }

  /** The id to read after. A subject's entries settle in order, so when one is free again, reading starts over. */
  next(): string {
    const isFreed = [...this.passedOver].some((subjectId) => !this.isHeldUp(subjectId));
    const isDue = performance.now() >= this.returnAtMs && !this.isAmongSetAside;
    if (!this.isWaiting) this.setAsideIds.clear();
    if (isFreed || isDue || !this.isWaiting) {
      this.lastId = START;
      this.returnAtMs = Infinity;
      this.passedOver.clear();
    }
    return this.lastId;
  }

  /** Moves past the page, and returns the slices that can be settled now. */
  read({ lastId = this.lastId, slices }: JournalPage): Slice[] {
    this.lastId = lastId;
    this.isAmongSetAside =
      this.setAsideIds.size > 0 &&
      slices.some(({ recordIds }) => recordIds.some((id) => this.setAsideIds.has(id)));
    for (const { subjectId } of slices) if (this.isHeldUp(subjectId)) this.passOver(subjectId);
    const ready = slices.filter(({ subjectId }) => !this.passedOver.has(subjectId));
    return this.isAmongSetAside ? ready.map((slice) => this.unsettledOf(slice)) : ready;
  }

  passOver(subjectId: string): void {
    this.passedOver.add(subjectId);
  }

  setAside(recordId: string, entryId: string): void {
    this.setAsideIds.set(recordId, (this.setAsideIds.get(recordId) ?? new Set<string>()).add(entryId));
    this.returnAtMs = Math.min(this.returnAtMs, performance.now() + SET_ASIDE_PAUSE_MS);
  }

  private unsettledOf(slice: Slice): Slice {
    return partOf(slice, (index) => {
      const entryIds = this.setAsideIds.get(present(slice.recordIds[index]));
      return !entryIds || entryIds.has(present(slice.entries[index]).id);
    });
  }
}
