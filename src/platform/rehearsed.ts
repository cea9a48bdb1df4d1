import { newId } from './ids';

// A rehearsal's sale and orders lie among the real ones, so that they cost the same. Their ids end in a mark that no
// other id can, since the rest end in hex digits. So whoever holds an id can leave it out, and needs no look-up.
const MARK = 'xx';

export const newRehearsedId = (now: Date) => newId(now).slice(0, -MARK.length) + MARK;

export const isRehearsed = (id: unknown): boolean => typeof id === 'string' && id.endsWith(MARK);

/** A condition that leaves out the rows of rehearsals, and keeps those where the column is NULL. */
export const notRehearsed = (column: string) => `(${column} LIKE '%${MARK}') IS NOT TRUE`;
