import type { Tx } from '../database/sql';

/**
 * The locked rows that some members share a transaction on. It decides the members one by one in memory,
 * and then writes what they changed. A refusal is an outcome like any other, and must change nothing.
 */
export interface Batch<Member, Out> {
  decide(member: Member): Out;
  write(): void | Promise<void>;
}

/** Locks and reads what the members need. It may be called again for the same members. */
export type OpenBatch<Member, Out> = (tx: Tx, members: Member[]) => Promise<Batch<Member, Out>>;

/** What a batch that has locked nothing decides about a member that it cannot answer for. */
export const NEEDS_LOCK = Symbol('needs a lock');

/** One kind of work that a crowd does, such as paying. */
export interface BatchKind<Member, Out> {
  /** Its label in the metrics. */
  name: string;
  /** The most members in one transaction, or their greatest weight if `weightOf` is given. */
  size: number;
  weightOf?: (member: Member) => number;
  open: OpenBatch<Member, Out>;
  /**
   * For a crowd at one subject: reads with no lock, and takes the subject's row only with the commit, so that many
   * batches can run at once. If what it read has changed, a unique key or a guard must fail it. `open` takes the rest.
   */
  openUnlocked?: OpenBatch<Member, Out | typeof NEEDS_LOCK>;
  /** The sale, packet or wallet whose row the member needs, and may wait for. */
  subjectOf?: (member: Member) => string;
  /**
   * The sale, packet or rain on whose shard the member's rows lie. It is asked only on Vitess, where a batch then
   * holds the members of one shard. It is empty if the member names nothing that exists.
   */
  homeOf?: (member: Member) => string | Promise<string>;
  /** A row that several subjects need besides their own, if it is known. They wait for it in one queue. */
  commonRowOf?: (subjectId: string) => string | undefined;
  /** Another row that `open` may skip because it is locked, such as the member's order. */
  rowOf?: (member: Member) => string;
  /** For members that carry their own `traceparent`. Any other is in the trace of whoever adds it. */
  traceOf?: (member: Member) => string | undefined;
  /** Decides a member that cannot be stored even alone. Without it, that member gets the error. */
  lastResort?: OpenBatch<Member, Out>;
}

/** Adds the action log's row for a request's outcome to the transaction that commits it. */
export type ActionLogWriter = (tx: Tx, outcome: unknown) => void;

/** If an operator made this request, its log row is written in the same transaction. */
export interface LoggedAction {
  logAction: ActionLogWriter | undefined;
}

declare module 'fastify' {
  interface FastifyRequest {
    /** Set on an operator's request to a batched route, which must hand it on with its member. */
    logAction?: ActionLogWriter;
  }
}
