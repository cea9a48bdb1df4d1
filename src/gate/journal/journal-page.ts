import { Logger } from '@nestjs/common';
import { isId, isRecord, toUserId } from '../../platform';
import type { Entry, Subject } from '../entry';
import type { RushKinds } from '../rush-kind';

/** One subject's entries on a page, oldest first. */
export interface Slice extends Subject {
  recordIds: string[];
  entries: Entry[];
}

/** Consecutive records of a journal. */
export interface JournalPage {
  /** Nothing if the page is empty. */
  lastId: string | undefined;
  size: number;
  slices: Slice[];
  /** Records that do not even say whose they are cannot be rejected. They are dropped. */
  unreadableIds: string[];
}

const logger = new Logger('Journal');

export function pageOf(ids: string[], records: string[], kinds: RushKinds): JournalPage {
  const page: JournalPage = { lastId: ids.at(-1), size: ids.length, slices: [], unreadableIds: [] };
  const bySubject = new Map<string, Slice>();
  ids.forEach((recordId, index) => {
    const entry = parse(records[index] ?? '');
    if (!entry || !isNamed(entry) || !kinds.has(entry.kind)) return void page.unreadableIds.push(recordId);
    const { kind, subjectId } = entry;
    const slice = bySubject.get(subjectId) ?? { kind, subjectId, recordIds: [], entries: [] };
    if (slice.kind !== kind) return void page.unreadableIds.push(recordId);
    if (slice.entries.length === 0) bySubject.set(subjectId, slice);
    entry.grant ??= {};
    entry.at = Number(entry.at) || 0;
    slice.recordIds.push(recordId);
    slice.entries.push(entry);
  });
  page.slices = [...bySubject.values()];
  if (page.unreadableIds.length > 0) logger.error('Dropped a journal record that is not an entry');
  return page;
}

function parse(record: string): Entry | undefined {
  try {
    const value: unknown = JSON.parse(record);
    return isRecord(value) ? (value as unknown as Entry) : undefined;
  } catch {
    return undefined;
  }
}

function isNamed({ id, subjectId, userId }: Entry): boolean {
  const hasUser = typeof userId === 'string' && toUserId(userId) !== undefined;
  return isId(id) && isId(subjectId) && hasUser;
}
