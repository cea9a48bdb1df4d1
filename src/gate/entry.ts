import type { Code } from '../platform';

/** What a crowd rushes at: one sale, packet or rain. */
export interface Subject {
  kind: string;
  subjectId: string;
}

export const nameOf = ({ kind, subjectId }: Subject) => `${kind}:${subjectId}`;

export function subjectNamed(name: string): Subject {
  const [kind = '', subjectId = ''] = name.split(':');
  return { kind, subjectId };
}

/**
 * One user's try at one subject. The journal holds it as JSON, so an
 * entry written by one release must stay readable by the next.
 */
export interface Entry<Ask = unknown, Grant = unknown> extends Subject {
  /** Made once per request. Wherever the same id turns up again, it is the same try. */
  id: string;
  userId: string;
  /** What the user asked for. */
  ask: Ask;
  /** For a kind in which a user makes several tries at once: what tells this one from the others. */
  part?: string;
  /** The digest of the request's `Idempotency-Key`, for a kind that honours one. */
  key?: string;
  /** It tries for nothing, and only binds its key to this earlier entry of the same user. */
  boundTo?: string;
  /** What MySQL has just said of a user who may hold something. The gate reads it, and does not journal it. */
  standing?: object;
  /** When it was admitted, in milliseconds: by Redis's clock at the gate, by MySQL's on the direct path. */
  at: number;
  /** What the gate decided, such as the price or the share. An entry on the direct path has none. */
  grant?: Grant;
  /** What the gate deducted, by counter, until the entry is settled. */
  deducted?: Record<string, number>;
  /** The process whose request waits for the outcome. */
  replyTo?: string;
  /** The `traceparent` of its request, if that is sampled. */
  trace?: string;
  /** It took the direct path after a call to the gate that may have journalled it. */
  doubtful?: boolean;
}

/** A gate keeps each pending entry as JSON, without its subject. */
export function entryIn<Ask>({ kind, subjectId }: Subject, text: string): Entry<Ask> {
  return { ...(JSON.parse(text) as Entry<Ask>), kind, subjectId };
}

/** How long a gate may take to hear of a change. One that took longer has lost the push, and cannot bind MySQL. */
export const GATE_LAG_MS = 1_000;

/** Whether the gate admitted the entry before it could know of that change. The entry then keeps its place. */
export const isAdmittedBefore = ({ grant, at }: Entry, changedAt: Date) =>
  grant !== undefined && at < changedAt.getTime() + GATE_LAG_MS;

/** Whether the journal may bring it again. */
export const mayBeReplayed = ({ grant, doubtful }: Entry) => grant !== undefined || doubtful === true;

/** A gate has one pending entry under each such name. `admit.lua` makes the same. */
export const pendingNameOf = ({ part = '', userId }: Pick<Entry, 'part' | 'userId'>) => part + userId;

/** `repeat` means that the win is an earlier entry's. */
export type Outcome<Win = unknown> = { win: Win; repeat?: boolean } | { reason: Code };
