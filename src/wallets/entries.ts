import { groupBy, newId, present, sum } from '../platform';
import type { EntryKind, LedgerEntry } from './wallet.entities';

/** The system accounts, by the field that names one. */
const ACCOUNTS = {
  packetId: 'packet',
  orderId: 'order',
  rainId: 'rain',
  topUpId: 'top_up',
  payoutId: 'payout',
} as const;

type SubjectField = keyof typeof ACCOUNTS;
type Subjects = Partial<Record<SubjectField, string | null>>;

const SUBJECT_FIELDS = Object.keys(ACCOUNTS) as SubjectField[];

/** Money between a user's wallet and the account that it names, or the host's if it names none. */
export interface Transfer extends Partial<Record<SubjectField, string>> {
  userId: string;
  amount: number;
  kind: EntryKind;
  reference?: string | null;
  entryId?: string;
}

/** The holder of the system account. */
export const subjectOf = ({ packetId, orderId, rainId, topUpId, payoutId }: Subjects) =>
  packetId ?? orderId ?? rainId ?? topUpId ?? payoutId ?? '';

export function walletSide(transfer: Transfer, number: number, balanceAfter: number, now: Date): LedgerEntry {
  return {
    id: transfer.entryId ?? newId(now),
    account: 'wallet',
    holder: transfer.userId,
    number,
    amount: transfer.amount,
    balanceAfter,
    kind: transfer.kind,
    packetId: transfer.packetId ?? null,
    orderId: transfer.orderId ?? null,
    rainId: transfer.rainId ?? null,
    topUpId: transfer.topUpId ?? null,
    payoutId: transfer.payoutId ?? null,
    reference: transfer.reference ?? null,
    createdAt: now,
  };
}

/** Adds one entry for each system account and kind, so a batch of claims takes from its packet once. */
export function withSystemSides(entries: LedgerEntry[], now: Date): LedgerEntry[] {
  const groups = groupBy(entries, (entry) => entry.kind + subjectOf(entry));
  const sides = [...groups.values()].map((own): LedgerEntry => {
    const first = present(own[0]);
    const field = SUBJECT_FIELDS.find((each) => first[each]);
    return {
      ...first,
      id: newId(now),
      account: field ? ACCOUNTS[field] : 'host',
      holder: subjectOf(first),
      number: 0,
      amount: -sum(own, ({ amount }) => amount),
      balanceAfter: null,
      reference: null,
    };
  });
  return [...entries, ...sides];
}
