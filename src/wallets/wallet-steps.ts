import { type Batching, byId, Outage, type Tx, underLock } from '../platform';
import type { Ledger } from './ledger';
import type { LockedWallets } from './locked-wallets';

const STEPS_PER_BATCH = 500;

interface Key {
  userId: string;
  id: string;
}

type Step<Changes, Row, T> = (changes: Changes, row: Row) => T;

/** One kind of row that its user's wallet guards, such as a payout. */
interface Guarded<Row, Related, Changes> {
  name: string;
  rows(tx: Tx, keys: Key[]): Promise<Row[]>;
  /** Whatever else the rules must see under the lock. */
  related?(tx: Tx, keys: Key[]): Promise<Related[]>;
  begin(tx: Tx, wallets: LockedWallets, related: Related[]): { changes: Changes; write: () => void };
}

/** Returns a function that changes one such row, in a batch that holds the lock of its wallet. */
export function walletSteps<Row extends Key, Changes, Related = never>(
  batching: Batching,
  ledger: Ledger,
  kind: Guarded<Row, Related, Changes>,
): <T>(row: Key, step: Step<Changes, Row, T>) => Promise<T> {
  type Member = Key & { step: Step<Changes, Row, unknown> };
  const queue = batching.queue<Member, unknown>({
    name: `${kind.name}-step`,
    size: STEPS_PER_BATCH,
    subjectOf: ({ userId }) => userId,
    open: (tx, members) =>
      underLock(
        ledger.lock(tx, members),
        [kind.rows(tx, members), kind.related?.(tx, members) ?? Promise.resolve([])],
        (wallets, rows, related) => {
          const [found, { changes, write }] = [byId(rows), kind.begin(tx, wallets, related)];
          const decide = ({ id, step }: Member) => {
            const row = found.get(id);
            return row ? step(changes, row) : new Outage(`A ${kind.name}'s user has just been erased`);
          };
          return { decide, write };
        },
      ),
  });
  return async <T>({ userId, id }: Key, step: Step<Changes, Row, T>) => {
    const outcome = await queue.add({ userId, id, step });
    if (outcome instanceof Outage) throw outcome;
    return outcome as T;
  };
}
