import { Inject, Injectable } from '@nestjs/common';
import {
  type Answer,
  Database,
  given,
  Idempotency,
  type IdempotencyKey,
  invalid,
  mapPage,
  type NumberedPeriodQuery,
  type Page,
  present,
  range,
  Refusal,
  type Result,
  SETTINGS,
  type Settings,
  toPage,
  type Tx,
} from '../platform';
import { Ledger } from './ledger';
import { LedgerEntry, Wallet } from './wallet.entities';
import type { TransferDto } from './wallets.dto';
import { entryView, type EntryView, type WalletView } from './wallets.view';

/** Leaves a wide margin below 2^53, past which JSON numbers lose cents. */
const MAX_BALANCE = 1e15;

@Injectable()
export class WalletsService {
  constructor(
    private readonly database: Database,
    private readonly idempotency: Idempotency,
    private readonly ledger: Ledger,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  async find(userId: string): Promise<WalletView> {
    const wallet = await this.database.session((sql) => sql.findOneBy(Wallet, { userId }));
    return { userId, balance: wallet?.balance ?? 0, currency: this.settings.currency };
  }

  async statement(
    userId: string,
    { limit, cursor, from, to }: NumberedPeriodQuery,
  ): Promise<Page<EntryView>> {
    const rows = await this.database.session((sql) =>
      sql.find(LedgerEntry, {
        where: given({
          account: 'wallet' as const,
          holder: userId,
          number: range(undefined, cursor),
          createdAt: range(from, to),
        }),
        order: { number: 'DESC' },
        take: limit + 1,
      }),
    );
    return mapPage(
      toPage(rows, limit, ({ number }) => number),
      entryView,
    );
  }

  deposit(key: IdempotencyKey, userId: string, dto: TransferDto): Promise<Result<Answer<EntryView>>> {
    return this.once(key, async (tx, entryId) => {
      const entries = await this.ledger.credit(tx, [{ ...dto, userId, kind: 'deposit', entryId }]);
      return entries.some(({ balanceAfter }) => present(balanceAfter) > MAX_BALANCE)
        ? invalid('amount', `must keep the balance within ${MAX_BALANCE}`)
        : entries;
    });
  }

  withdraw(key: IdempotencyKey, userId: string, dto: TransferDto): Promise<Result<Answer<EntryView>>> {
    return this.once(key, (tx, entryId) =>
      this.ledger.debit(tx, [{ ...dto, userId, kind: 'withdrawal', entryId }]),
    );
  }

  private once(key: IdempotencyKey, move: (tx: Tx, entryId: string) => Promise<Result<LedgerEntry[]>>) {
    return this.idempotency.once(key, {
      create: async (tx, id) => {
        const entries = await move(tx, id);
        return entries instanceof Refusal ? entries : entryView(present(entries[0]));
      },
      find: async (sql, id) => entryView(present(await sql.byId(LedgerEntry, id))),
    });
  }
}
