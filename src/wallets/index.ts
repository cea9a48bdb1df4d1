export { Ledger, type Transfer } from './ledger';
export { LedgerEntry } from './wallet.entities';
export { WalletsModule } from './wallets.module';
export { WalletsService } from './wallets.service';
