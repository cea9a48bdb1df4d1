import { fromPayload, toPayload } from '../../events';
import { fromJsonText, holds, isRecord, toUserId } from '../../platform';
import { anonymise, belongsTo, FREE_TEXT, HOST_TEXT, NAMING, type Renaming } from './anonymise';

type Row = Record<string, unknown>;

/** A table that may name a user inside its JSON, where no index finds them. */
export interface Mentions {
  key: 'seq' | 'id';
  /** Finds at least the rows that matter, from the values of `searchFor`. */
  where: string;
  /** Leaves out what came after the erasure, when the id may be in use again. */
  until: string;
  /** The columns to write back. */
  rewrite(row: Row, renaming: Renaming): Row;
  /** What of the row the user may see. */
  show(row: Row, userId: string): object[];
}

/** `owner` is the id that the user's orders, refunds and packets have by now. */
export function searchFor(userId: string, owner: string) {
  const escaped = (text: string) => JSON.stringify(text).slice(1, -1);
  return {
    owner,
    quoted: JSON.stringify(userId),
    escaped: escaped(userId),
    escapedTwice: escaped(escaped(userId)),
  };
}

/** `:own` are the ids of the user's orders, refunds and packets, of those that the actions at hand are about. */
const IS_ABOUT_OWN = 'target IN (:own)';

const REMOVED_FROM_REQUESTS = [...FREE_TEXT, ...HOST_TEXT, 'title'];

const eventsIn = ({ payload, count }: Row) => {
  const dataAt = fromPayload(payload as string);
  return Array.from({ length: count as number }, (_, index) => dataAt(index));
};

const parsed = (text: unknown) => fromJsonText<unknown>(text as string | null);

const events: Mentions = {
  key: 'seq',
  where: holds('payload', ':quoted'),
  until: 'seq <= :lastEventSeq',
  rewrite: (row, renaming) => ({ payload: toPayload(anonymise(eventsIn(row), renaming) as object[]) }),
  show: (row, userId) =>
    eventsIn(row).flatMap((data) =>
      belongsTo(data, userId) ? { type: row.type, timestamp: row.createdAt, data } : [],
    ),
};

const actions: Mentions = {
  key: 'id',
  where: `${IS_ABOUT_OWN} OR ${holds('params', ':quoted')}
    OR ((${holds('body', ':escaped')} OR ${holds('body', ':escapedTwice')}) AND body REGEXP '${NAMING.join('|')}')`,
  until: 'createdAt <= :createdAt',
  rewrite(row, renaming) {
    const [params, body] = [parsed(row.params), parsed(row.body)];
    // A long body was cut and kept as one text, whose parts cannot be told apart.
    const isCut = typeof body === 'string' && (Boolean(row.isOwn) || namesInText(body, renaming.userId));
    const kept = isCut
      ? `…${renaming.alias}…`
      : anonymise(
          body,
          renaming,
          Boolean(row.isOwn) || belongsTo(params, renaming.userId),
          REMOVED_FROM_REQUESTS,
        );
    return {
      params: JSON.stringify(anonymise(params, renaming)),
      body: body === null ? null : JSON.stringify(kept),
    };
  },
  show({ isOwn, subjectId: _, retryDigest: __, ...row }, userId) {
    const [params, body] = [parsed(row.params), parsed(row.body)];
    const isListed = isRecord(body) && [body.userIds].flat().map(toUserId).includes(userId);
    if (!isOwn && !isListed && !belongsTo(params, userId) && !belongsTo(body, userId)) return [];
    // Other users cannot be taken out of a body that was cut.
    return [{ ...row, params, body: typeof body === 'string' ? '…' : body }];
  },
};

const packets: Mentions = {
  key: 'id',
  where: holds('recipients', ':quoted'),
  until: `createdAt <= :createdAt AND status <> 'open'`,
  rewrite: (row, { userId, alias }) => ({
    recipients: JSON.stringify(
      (parsed(row.recipients) as string[]).map((id) => (id === userId ? alias : id)),
    ),
  }),
  show: ({ id, recipients }, userId) =>
    (parsed(recipients) as string[]).includes(userId) ? [{ packetId: id }] : [],
};

export const MENTIONS = { events, actions, packets };

export type MentioningTable = keyof typeof MENTIONS;

/** What to select of a row that was found. */
export const selectionOf = (table: MentioningTable) =>
  table === 'actions' ? `*, (${IS_ABOUT_OWN}) AS isOwn` : '*';

/** An id may stand there as a number, too. */
function namesInText(json: string, userId: string): boolean {
  const numbers = json.match(new RegExp(`(?<="(?:${NAMING.join('|')})":\\[?)[\\d,]+`, 'g')) ?? [];
  return json.includes(JSON.stringify(userId)) || numbers.join().split(',').includes(userId);
}
