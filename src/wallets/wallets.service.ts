import { Inject, Injectable } from '@nestjs/common';
import { Database, mapPage, type NumberedPeriodQuery, type Page, type Settings, SETTINGS } from '../platform';
import { emptyWallet, Purse } from './purse';
import { WalletsRepository } from './wallets.repository';
import { entryView, type EntryView, walletView, type WalletView } from './wallets.view';

@Injectable()
export class WalletsService {
  constructor(
    private readonly database: Database,
    private readonly wallets: WalletsRepository,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  find(userId: string): Promise<WalletView> {
    return this.database.session(async (sql) => {
      const [wallet = emptyWallet(userId)] = await this.wallets.walletsOf(sql, [userId]);
      return walletView(new Purse(wallet, this.settings, sql.now.getTime()), this.settings.currency);
    });
  }

  async statement(userId: string, query: NumberedPeriodQuery): Promise<Page<EntryView>> {
    const page = await this.database.session((sql) => this.wallets.statementOf(sql, userId, query));
    return mapPage(page, entryView);
  }
}
