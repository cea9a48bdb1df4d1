import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { EventsModule } from '../events';
import { OrdersModule } from '../orders';
import { PacketsModule } from '../packets';
import type { Feature } from '../platform';
import { ProvidersModule } from '../providers';
import { WalletsModule } from '../wallets';
import { AutomaticRefundsService } from './automatic-refunds.service';
import { DisputesService } from './disputes.service';
import { OrderRefundsService } from './order-refunds.service';
import { OutsideRefundsService } from './outside-refunds.service';
import { PacketExpiryCron } from './packet-expiry.cron';
import { PROVIDER_NEWS_AUDIT } from './provider-news.audit';
import { Refund, RefundStep } from './refund.entity';
import { RefundIssuer } from './refund-issuer';
import { REFUND_AUDIT } from './refunds.audit';
import { AdminRefundsController, RefundsController } from './refunds.controller';
import { REFUND_GAUGES } from './refunds.metrics';
import { RefundsRepository } from './refunds.repository';
import { RefundsService } from './refunds.service';
import { REFUND_TABLES } from './refunds.tables';

@Module({
  imports: [
    TypeOrmModule.forFeature([Refund, RefundStep]),
    OrdersModule,
    PacketsModule,
    WalletsModule,
    EventsModule,
    ProvidersModule,
  ],
  controllers: [RefundsController, AdminRefundsController],
  providers: [
    AutomaticRefundsService,
    DisputesService,
    OutsideRefundsService,
    RefundsService,
    OrderRefundsService,
    RefundsRepository,
    RefundIssuer,
    PacketExpiryCron,
  ],
  exports: [AutomaticRefundsService, DisputesService, OutsideRefundsService, RefundIssuer, RefundsRepository],
})
export class RefundsModule {}

export const REFUNDS: Feature = {
  module: RefundsModule,
  tables: REFUND_TABLES,
  audits: [REFUND_AUDIT, PROVIDER_NEWS_AUDIT],
  gauges: [REFUND_GAUGES],
};
