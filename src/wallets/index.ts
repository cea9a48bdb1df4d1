export type { Transfer } from './entries';
export { Ledger } from './ledger';
export { LockedWallets, spendingOf } from './locked-wallets';
export { TransfersService } from './transfers.service';
export { type EntryKind, LedgerEntry } from './wallet.entities';
export { WALLETS, WalletsModule } from './wallets.module';
export { WALLET_ENTRIES } from './wallets.audit';
export { walletSteps } from './wallet-steps';
