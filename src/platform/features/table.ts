export type Tables = Record<string, Table>;

export interface Table {
  /** On Vitess, the column that decides a row's shard. */
  shardKey: string;
  /** By default the shard key names a subject, such as a sale, and the row lies with that. */
  lies?: 'by its key' | 'on the first shard';
  personal?: PersonalRows;
  timeline?: TimelineSource[];
  /** `RETENTION_DAYS` deletes its rows, by their `id` and `createdAt`. */
  isPurged?: true;
  /** Its rows are subjects, whose refusals are recorded. `title` is the column that names one to an operator. */
  rush?: { kind: RushKindName; title: string };
}

export type RushKindName = 'sale' | 'packet' | 'rain';

export type Obstacle = 'blocked' | 'balance' | 'open_order' | 'money_owed' | 'live_part';

/** A table's rows about one user, and what an erasure does to them. All SQL here may use `:userId` and the lists of `parts`. */
export interface PersonalRows {
  /** Finds them by an index. */
  where: string;
  /** By kind, a SELECT of the ids that the user has a part in. Those of `sale` from all tables make the list `:saleIds`. */
  parts?: Record<string, string>;
  /** The FROM and WHERE of rows that forbid an erasure. `:quoted` is the id as JSON has it. */
  obstacles?: Partial<Record<Obstacle, string>>;
  /** The new values that take the user out of a row, such as `:alias`. Rows with none name no user. */
  erase?: Record<string, string>;
  /** An UPDATE that takes the user out of other users' rows. */
  eraseElsewhere?: string;
  /** For rows that are written behind: takes out those from before `:erasedAt` that the erasure could not see yet. */
  eraseLate?: string;
  /** Text that the host chose. It stays unless it holds the user's id. `where` leaves out the rows in which it is not the host's. */
  hostText?: { column: string; where?: string; copiedTo?: string };
  /** Other rows of the user change only under these rows' locks, so an erasure takes them first. */
  locksFirst?: true;
  /** The index by `userId`, of a table to which a win may add a row during an erasure. */
  winsIndex?: string;
  /** Columns that the user's download leaves out: they are secret, about somebody else, or only a shard key. */
  withheld?: string[];
}

/** One type of item in a user's timeline. */
export interface TimelineSource {
  /** It starts with the time. */
  id: string;
  saleId?: string;
  /** Named as the fields of `TimelineItemView`. */
  columns: string;
  /** Finds the rows through an index that starts with `:userId`. */
  from: string;
}

const declared = new Map<string, Table & { name: string }>();

/** Returns their names. */
export function declareTables(all: Tables[]): string[] {
  for (const [name, table] of all.flatMap((tables) => Object.entries(tables)))
    declared.set(name, { ...table, name });
  return tableNames();
}

export function declaredTables(): (Table & { name: string })[] {
  if (declared.size === 0) throw new Error('No table is declared: import src/features.ts first');
  return [...declared.values()];
}

export function declaredTable(name: string): Table {
  const table = declared.get(name);
  if (!table) throw new Error(`No feature in src/features.ts declares the table ${name}`);
  return table;
}

export const tableNames = () => declaredTables().map(({ name }) => name);

/** For a table whose rows name their user in `userId`. `within` narrows them to where an index finds them. */
export function ownedByUser(erase: Record<string, string> = {}, within?: string): PersonalRows {
  return {
    where: within ? `${within} AND userId = :userId` : 'userId = :userId',
    erase: { userId: ':alias', ...erase },
  };
}

/** Compares bytes, whatever the column's collation. */
export const holds = (column: string, text: string) =>
  `INSTR(CAST(${column} AS BINARY), CAST(${text} AS BINARY)) > 0`;
