import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { AccessModule } from '../access';
import { EventsModule } from '../events';
import { GateModule } from '../gate';
import { LinesModule } from '../lines';
import { OrdersModule } from '../orders';
import type { Feature } from '../platform';
import { Raffle, SeckillModule } from '../seckill';
import { DrawService } from './draw.service';
import { DrawsCron } from './draws.cron';
import { LinesService } from './lines.service';
import { OffersCron } from './offers.cron';
import { RaffleLookupsService } from './raffle-lookups.service';
import { TICKET_AUDIT } from './raffles.audit';
import { AdminRafflesController, RafflesController } from './raffles.controller';
import { RAFFLE_GAUGES } from './raffles.metrics';
import { RafflesRepository } from './raffles.repository';
import { TicketsService } from './tickets.service';

@Module({
  imports: [
    TypeOrmModule.forFeature([Raffle]),
    AccessModule,
    EventsModule,
    GateModule,
    LinesModule,
    OrdersModule,
    SeckillModule,
  ],
  controllers: [RafflesController, AdminRafflesController],
  providers: [
    DrawsCron,
    DrawService,
    LinesService,
    OffersCron,
    RaffleLookupsService,
    RafflesRepository,
    TicketsService,
  ],
})
export class RafflesModule {}

export const RAFFLES: Feature = {
  module: RafflesModule,
  tables: { raffles: { shardKey: 'id' } },
  audits: [TICKET_AUDIT],
  gauges: [RAFFLE_GAUGES],
};
