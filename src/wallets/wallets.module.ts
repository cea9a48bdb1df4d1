import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import type { Feature } from '../platform';
import { Ledger } from './ledger';
import { TransfersService } from './transfers.service';
import { LedgerEntry, SpentTopUp, Wallet } from './wallet.entities';
import { LEDGER_AUDIT, WALLET_AUDIT } from './wallets.audit';
import { AdminWalletsController, WalletController } from './wallets.controller';
import { WalletsRepository } from './wallets.repository';
import { WalletsService } from './wallets.service';
import { WALLET_TABLES } from './wallets.tables';

@Module({
  imports: [TypeOrmModule.forFeature([Wallet, LedgerEntry, SpentTopUp])],
  controllers: [WalletController, AdminWalletsController],
  providers: [Ledger, WalletsRepository, WalletsService, TransfersService],
  exports: [Ledger, TransfersService],
})
export class WalletsModule {}

export const WALLETS: Feature = {
  module: WalletsModule,
  tables: WALLET_TABLES,
  audits: [LEDGER_AUDIT, WALLET_AUDIT],
};
