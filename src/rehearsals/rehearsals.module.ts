import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { AccessModule } from '../access';
import { GateModule } from '../gate';
import { OrdersModule } from '../orders';
import type { Feature } from '../platform';
import { SeckillModule } from '../seckill';
import { Rehearsal } from './rehearsal.entity';
import { RehearsalsController } from './rehearsals.controller';
import { RehearsalsRepository } from './rehearsals.repository';
import { RehearsalsService } from './rehearsals.service';
import { RemovalService } from './removal.service';
import { Vitals } from './vitals';

@Module({
  imports: [TypeOrmModule.forFeature([Rehearsal]), AccessModule, GateModule, OrdersModule, SeckillModule],
  controllers: [RehearsalsController],
  providers: [RehearsalsRepository, RehearsalsService, RemovalService, Vitals],
})
class RehearsalsModule {}

export const REHEARSALS: Feature = { module: RehearsalsModule, tables: { rehearsals: { shardKey: 'id' } } };
