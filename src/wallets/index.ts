export { Ledger, LockedWallets, type Transfer } from './ledger';
export { TransfersService } from './transfers.service';
export { LedgerEntry } from './wallet.entities';
export { WALLETS, WalletsModule } from './wallets.module';
export { WALLET_ENTRIES } from './wallets.audit';
