import { join } from 'node:path';
import { Module, type OnModuleInit } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { AccessModule } from '../access';
import { EventsModule } from '../events';
import { GateModule, RushKinds } from '../gate';
import type { Feature } from '../platform';
import { RefundsModule } from '../refunds';
import { ReportsModule } from '../reports';
import { WalletsModule } from '../wallets';
import { AdminRainsController } from './admin-rains.controller';
import { CouponsRepository } from './coupons.repository';
import { KnownRains } from './known-rains';
import { RainGate } from './rain-gate';
import { RainLookupsService } from './rain-lookups.service';
import { Coupon, Prize, Rain, Round, Win } from './rain.entities';
import { RAIN_AUDIT } from './rains.audit';
import { RainsController } from './rains.controller';
import { RainReport } from './rains.report';
import { RainsRepository } from './rains.repository';
import { RainsService } from './rains.service';
import { RAIN_TABLES } from './rains.tables';
import { ReportsController } from './reports.controller';
import { RoundClosingCron } from './round-closing.cron';
import { RAIN } from './tap-entry';
import { TapSettlement } from './tap-settlement';
import { TapsService } from './taps.service';
import { WinsRepository } from './wins.repository';

@Module({
  imports: [
    TypeOrmModule.forFeature([Rain, Round, Prize, Coupon, Win]),
    AccessModule,
    EventsModule,
    GateModule,
    RefundsModule,
    ReportsModule,
    WalletsModule,
  ],
  controllers: [RainsController, AdminRainsController, ReportsController],
  providers: [
    CouponsRepository,
    KnownRains,
    RainGate,
    RainLookupsService,
    RainReport,
    RainsRepository,
    RainsService,
    RoundClosingCron,
    TapSettlement,
    TapsService,
    WinsRepository,
  ],
  exports: [RainsService],
})
export class RainsModule implements OnModuleInit {
  constructor(
    private readonly kinds: RushKinds,
    private readonly gate: RainGate,
    private readonly winners: WinsRepository,
    private readonly settlement: TapSettlement,
  ) {}

  onModuleInit(): void {
    const { gate, winners, settlement } = this;
    this.kinds.register({ name: RAIN, rules: join(__dirname, 'tap.lua'), gate, winners, settlement });
  }
}

export const RAINS: Feature = { module: RainsModule, tables: RAIN_TABLES, audits: [RAIN_AUDIT] };
