import { Logger } from '@nestjs/common';
import { isId, isRecord, toUserId } from '../../platform';
import type { Entry, Subject } from '../entry';
import type { RushKinds } from '../rush-kind';

/** One subject's entries on a page, oldest first. */
export interface Slice extends Subject {
  /** By entry. A record has one subject, and many entries. */
  recordIds: string[];
  entries: Entry[];
}

/** Consecutive records of a journal. */
export interface JournalPage {
  /** Nothing if the page is empty. */
  lastId: string | undefined;
  slices: Slice[];
  /** Records that do not even say whose they are cannot be rejected. They are dropped. */
  unreadableIds: string[];
}

const logger = new Logger('Journal');

export function pageOf(ids: string[], records: string[], kinds: RushKinds): JournalPage {
  const page: JournalPage = { lastId: ids.at(-1), slices: [], unreadableIds: [] };
  const bySubject = new Map<string, Slice>();
  ids.forEach((recordId, index) => {
    const entries = entriesIn(records[index] ?? '');
    const [first] = entries;
    if (!first || !kinds.has(first.kind)) return void page.unreadableIds.push(recordId);
    const { kind, subjectId } = first;
    const slice = bySubject.get(subjectId) ?? { kind, subjectId, recordIds: [], entries: [] };
    if (slice.kind !== kind) return void page.unreadableIds.push(recordId);
    bySubject.set(subjectId, slice);
    for (const entry of entries) {
      slice.recordIds.push(recordId);
      slice.entries.push(entry);
    }
  });
  page.slices = [...bySubject.values()];
  if (page.unreadableIds.length > 0) logger.error('Dropped a journal record that is not an entry');
  return page;
}

/** The part of a slice whose entries pass the test. */
export function partOf(slice: Slice, keeps: (index: number) => boolean): Slice {
  const { kind, subjectId, recordIds, entries } = slice;
  const isKept = (_: unknown, index: number) => keeps(index);
  return { kind, subjectId, recordIds: recordIds.filter(isKept), entries: entries.filter(isKept) };
}

/** A record names its subject once, and lists its `entries`. Up to 0.2.0 a record was one entry. */
function entriesIn(text: string): Entry[] {
  const record = parse(text);
  if (!isRecord(record) || !isId(record.subjectId)) return [];
  const entries = (Array.isArray(record.entries) ? record.entries : [record]).filter(isNamed);
  for (const entry of entries) {
    entry.kind = String(record.kind);
    entry.subjectId = record.subjectId;
    entry.grant ??= {};
    entry.at = Number(entry.at) || 0;
  }
  return entries;
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function isNamed(entry: unknown): entry is Entry {
  return (
    isRecord(entry) &&
    isId(entry.id) &&
    typeof entry.userId === 'string' &&
    toUserId(entry.userId) !== undefined
  );
}
