export type { Transfer } from './entries';
export { Ledger } from './ledger';
export { LockedWallets } from './locked-wallets';
export { TransfersService } from './transfers.service';
export { LedgerEntry } from './wallet.entities';
export { WALLETS, WalletsModule } from './wallets.module';
export { WALLET_ENTRIES } from './wallets.audit';
