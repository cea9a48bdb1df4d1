import { Injectable } from '@nestjs/common';
import {
  type ActionLogWriter,
  type Batch,
  Batching,
  Database,
  indexBy,
  invalid,
  type LoggedAction,
  Refusal,
  refuse,
  refuseAliases,
  type Result,
  type Tx,
} from '../platform';
import { Providers } from '../providers';
import { PayeesRepository } from './payees.repository';
import type { Payee } from './payout.entities';
import type { PayeeDto } from './payouts.dto';
import { payeeView, type PayeeView } from './payouts.view';

interface Setting extends LoggedAction {
  payee: Omit<Payee, 'updatedAt'>;
}

const accountOf = ({ provider, account }: Setting['payee']) => `${provider} ${account}`;

/** Where each user's payouts go. Only the host may say, and it may do so for a whole crowd as they sign in. */
@Injectable()
export class PayeesService {
  private readonly settings = this.batching.queue({
    name: 'payee',
    size: 500,
    open: (tx, settings: Setting[]) => this.open(tx, settings),
  });

  constructor(
    private readonly database: Database,
    private readonly batching: Batching,
    private readonly payees: PayeesRepository,
    private readonly providers: Providers,
  ) {}

  async set(userId: string, dto: PayeeDto, logAction?: ActionLogWriter): Promise<Result<PayeeView>> {
    const provider = refuseAliases('userId', [userId]) ?? this.providers.chosen(dto.provider);
    if (provider instanceof Refusal) return provider;
    const { payouts: method } = provider;
    const [account, name] = [method.normalise?.(dto.account) ?? dto.account, dto.name ?? null];
    if (!method.account.pattern.test(account))
      return invalid('account', 'malformed', `must be ${method.account.mustBe}`);
    if (!name && method.needsName?.(account, method.minimumAmount))
      return invalid('name', 'required', 'is needed with such an account');
    return this.settings.add({ payee: { userId, provider: provider.name, account, name }, logAction });
  }

  async find(userId: string): Promise<Result<PayeeView>> {
    const payee = (await this.database.session((sql) => this.payees.ofUsers(sql, [userId]))).get(userId);
    return payee ? payeeView(payee) : refuse('not_found');
  }

  remove(userId: string): Promise<void> {
    return this.database.transaction((tx) => this.payees.queueDelete(tx, userId));
  }

  private async open(tx: Tx, settings: Setting[]): Promise<Batch<Setting, Result<PayeeView>>> {
    const earlier = await this.payees.inTheWayOf(
      tx,
      settings.map(({ payee }) => payee),
    );
    const holders = indexBy(earlier, accountOf);
    const changed = new Map<string, Payee>();
    return {
      decide({ payee: wanted }) {
        const holder = holders.get(accountOf(wanted));
        if (holder && holder.userId !== wanted.userId) return refuse('account_taken');
        const payee = { ...wanted, updatedAt: tx.now };
        holders.set(accountOf(payee), payee);
        changed.set(payee.userId, payee);
        return payeeView(payee);
      },
      write: () => {
        const replaced = earlier.map(({ userId }) => userId).filter((userId) => changed.has(userId));
        this.payees.queueReplace(tx, replaced, [...changed.values()]);
      },
    };
  }
}
