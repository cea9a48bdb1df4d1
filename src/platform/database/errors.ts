import { QueryFailedError } from 'typeorm';

const DUPLICATE_KEY = 1062;
const UNKNOWN_COLUMN = 1054;
const UNKNOWN_STATEMENT = 1064;
const DEADLOCK = 1213;
/** A broken CHECK, a wrong value and a missing one blame the data, though their SQLSTATE does not say so. */
const BAD_DATA = [3819, 1366, 1364];
const OUT_OF_RANGE = 1690;
const IDLE_TOO_LONG = 4031;
/** `read_only` refuses with the first two. Under `innodb_read_only` the error depends on the server and the statement. */
const READ_ONLY = [1290, 1792, 1015, 1036, 1836, 1874];

/** One shard has shown its part of a transaction, and another not yet. A second try will see both. */
export class HalfCommitted extends Error {
  constructor() {
    super('A commit across shards is under way');
  }
}

interface DriverError extends Error {
  errno?: number;
  sqlState?: string;
}

function driverErrorOf(error: unknown): DriverError | undefined {
  return error instanceof QueryFailedError ? (error.driverError as DriverError) : undefined;
}

export function isDuplicateKey(error: unknown): boolean {
  return driverErrorOf(error)?.errno === DUPLICATE_KEY;
}

/** See `Tx.queueGuard`. */
export function isFailedGuard(error: unknown): boolean {
  return driverErrorOf(error)?.errno === OUT_OF_RANGE;
}

export function isUnknownStatement(error: unknown): boolean {
  return driverErrorOf(error)?.errno === UNKNOWN_STATEMENT;
}

/** vtgate has refused the statement, and no shard has seen it. */
export function isUntrackedColumn(error: unknown): boolean {
  const cause = driverErrorOf(error);
  return cause?.errno === UNKNOWN_COLUMN && !cause.message.includes('vttablet');
}

export function isDeadlock(error: unknown): boolean {
  return driverErrorOf(error)?.errno === DEADLOCK;
}

export function isReadOnly(error: unknown): boolean {
  return READ_ONLY.includes(driverErrorOf(error)?.errno ?? 0);
}

/** The connection broke before the server answered. */
export function isLostConnection(error: unknown): boolean {
  const cause = driverErrorOf(error);
  return cause !== undefined && (cause.sqlState === undefined || cause.errno === IDLE_TOO_LONG);
}

/**
 * Whether a statement failed for a reason other than its data. Only the SQL standard's classes for bad
 * values (22), broken constraints (23) and raised conditions (45) blame the data. Anything unknown
 * counts as an outage, because waiting is safe and rejecting a good entry is not.
 */
export function isOutage(error: unknown): boolean {
  const cause = driverErrorOf(error);
  if (cause === undefined) return error instanceof HalfCommitted;
  return !/^(22|23|45)/.test(cause.sqlState ?? '') && !BAD_DATA.includes(cause.errno ?? 0);
}
