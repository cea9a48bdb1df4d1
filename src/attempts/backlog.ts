import { isId, present } from '../platform';
import { SHED } from './attempt.entity';

export interface Tally {
  count: number;
  firstMs: number;
  lastMs: number;
}

export interface WaitingRow extends Tally {
  subjectId: string;
  code: string;
  userId: string;
}

/** The refusals with one code at one subject, by user. */
type Group = Map<string, Tally>;

const LIMITS = { rows: 50_000, rowsOfGroup: 25_000, rowsOfUser: 50, groups: 10_000 };

/**
 * The refusals that wait in a process to be written. Neither a crowd nor a bot can take all of its room. A refusal
 * that finds none is shed: it is still counted, in a row of its group that names no user.
 */
export class Backlog {
  /** By subject and code. The one whose turn is next comes first. */
  private readonly groups = new Map<string, Group>();
  private readonly rowsByUser = new Map<string, number>();
  private rows = 0;
  /** A crowd's refusals are all alike, so this spares most of them the making of a key. */
  private latest?: { subjectId: string; code: string; group: Group };

  constructor(private readonly limits = LIMITS) {}

  get isEmpty(): boolean {
    return this.groups.size === 0;
  }

  add(subjectId: string, code: string, userId: string, tally: Tally): void {
    const group = this.groupFor(subjectId, code, userId);
    if (!group) return isId(subjectId) ? this.add(SHED, code, SHED, tally) : undefined;
    // Most of a crowd finds its group full, and is shed without a look at who it is.
    const isKept = group.size < this.limits.rowsOfGroup && (group.has(userId) || this.takeRoom(userId));
    const holder = isKept ? userId : SHED;
    const earlier = group.get(holder);
    if (earlier) addTo(earlier, tally);
    else group.set(holder, tally);
  }

  /** Takes from each group in turn, so that a few refusals do not wait behind a crowd's. */
  take(limit: number): WaitingRow[] {
    this.latest = undefined;
    const rows: WaitingRow[] = [];
    const share = Math.ceil(limit / this.groups.size);
    for (const [key, group] of this.groups) {
      if (rows.length >= limit) break;
      const [subjectId = SHED, code = ''] = key.split(' ');
      const end = Math.min(rows.length + share, limit);
      const takeRow = (userId: string) =>
        rows.push({ subjectId, code, userId, ...this.remove(group, userId) });
      // That some were shed is told first.
      if (group.has(SHED)) takeRow(SHED);
      for (const userId of group.keys()) {
        if (rows.length >= end) break;
        takeRow(userId);
      }
      this.groups.delete(key);
      if (group.size > 0) this.groups.set(key, group);
    }
    return rows;
  }

  /** For rows that were taken and not written. */
  putBack(rows: WaitingRow[]): void {
    for (const { subjectId, code, userId, ...tally } of rows) this.add(subjectId, code, userId, tally);
  }

  private groupFor(subjectId: string, code: string, userId: string): Group | undefined {
    if (this.latest?.subjectId === subjectId && this.latest.code === code) return this.latest.group;
    const key = `${subjectId} ${code}`;
    let group = this.groups.get(key);
    if (!group) {
      // A request may name any id, so a user who has used up their rows starts no group either.
      const hasRoom = this.groups.size < this.limits.groups && !this.isGreedy(userId);
      if (subjectId !== SHED && !(hasRoom && isId(subjectId))) return undefined;
      this.groups.set(key, (group = new Map<string, Tally>()));
    }
    this.latest = { subjectId, code, group };
    return group;
  }

  private isGreedy(userId: string): boolean {
    return (this.rowsByUser.get(userId) ?? 0) >= this.limits.rowsOfUser;
  }

  private takeRoom(userId: string): boolean {
    if (userId === SHED || this.rows >= this.limits.rows || this.isGreedy(userId)) return false;
    this.rowsByUser.set(userId, (this.rowsByUser.get(userId) ?? 0) + 1);
    this.rows++;
    return true;
  }

  private remove(group: Group, userId: string): Tally {
    const tally = present(group.get(userId));
    group.delete(userId);
    if (userId === SHED) return tally;
    const left = present(this.rowsByUser.get(userId)) - 1;
    if (left > 0) this.rowsByUser.set(userId, left);
    else this.rowsByUser.delete(userId);
    this.rows--;
    return tally;
  }
}

export const shed = (row: WaitingRow): WaitingRow => ({ ...row, userId: SHED });

function addTo(tally: Tally, { count, firstMs, lastMs }: Tally): void {
  tally.count += count;
  tally.firstMs = Math.min(tally.firstMs, firstMs);
  tally.lastMs = Math.max(tally.lastMs, lastMs);
}
