import { Injectable } from '@nestjs/common';
import {
  type Answer,
  Batching,
  byId,
  type CreatingBatch,
  invalid,
  keyed,
  type Keyed,
  type LoggedAction,
  present,
  Refusal,
  refuseAliases,
  type Result,
  type Tx,
} from '../platform';
import type { Transfer } from './entries';
import { Ledger } from './ledger';
import type { LockedWallets } from './locked-wallets';
import type { LedgerEntry } from './wallet.entities';
import type { TransferDto } from './wallets.dto';
import { WalletsRepository } from './wallets.repository';
import { entryView, type EntryView } from './wallets.view';

const BATCH_SIZE = 500;
/** Leaves a wide margin below 2^53, past which JSON numbers lose cents. */
const MAX_BALANCE = 1e15;

export interface HostTransfer extends Keyed, LoggedAction {
  userId: string;
  dto: TransferDto;
}

/** Moves money between the host and its users' wallets. Before a sale, a whole crowd tops up. */
@Injectable()
export class TransfersService {
  private readonly deposits = this.queueOf('deposit', 'lockOrCreate', deposit);
  private readonly withdrawals = this.queueOf('withdrawal', 'lock', withdraw);

  constructor(
    private readonly batching: Batching,
    private readonly repository: WalletsRepository,
    private readonly ledger: Ledger,
  ) {}

  async deposit(transfer: HostTransfer): Promise<Result<Answer<EntryView>>> {
    return refuseAliases('userId', [transfer.userId]) ?? this.deposits.add(transfer);
  }

  withdraw(transfer: HostTransfer): Promise<Result<Answer<EntryView>>> {
    return this.withdrawals.add(transfer);
  }

  private queueOf(name: string, locking: 'lock' | 'lockOrCreate', move: Move) {
    const open = keyed(async (tx, transfers: HostTransfer[]) =>
      this.batchOf(tx, await this.ledger[locking](tx, transfers), move),
    );
    return this.batching.queue({ name, size: BATCH_SIZE, subjectOf: ({ userId }) => userId, open });
  }

  private batchOf(tx: Tx, wallets: LockedWallets, move: Move): CreatingBatch<HostTransfer, EntryView> {
    return {
      create({ userId, dto: { amount, reference } }, entryId) {
        const entry = move(wallets, { userId, amount, reference, entryId });
        return entry instanceof Refusal ? entry : entryView(entry);
      },
      recall: async (ids) => {
        const entries = byId(await this.repository.findAll(tx, ids));
        return (id) => entryView(present(entries.get(id)));
      },
      write: () => wallets.write(),
    };
  }
}

type Move = (wallets: LockedWallets, transfer: Omit<Transfer, 'kind'>) => Result<LedgerEntry>;

const deposit: Move = (wallets, transfer) =>
  wallets.balanceOf(transfer.userId) + transfer.amount > MAX_BALANCE
    ? invalid('amount', 'balance_too_high', `must keep the balance within ${MAX_BALANCE}`, {
        maximum: MAX_BALANCE,
      })
    : wallets.credit({ ...transfer, kind: 'deposit' });

const withdraw: Move = (wallets, transfer) => wallets.debit({ ...transfer, kind: 'withdrawal' });
