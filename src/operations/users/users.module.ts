import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { AccessModule } from '../../access';
import { EventsModule } from '../../events';
import { GateModule } from '../../gate';
import { ReportsModule } from '../../reports';
import { SeckillModule } from '../../seckill';
import { WalletsModule } from '../../wallets';
import { ErasureSweepCron } from './erasure-sweep.cron';
import { Erasure } from './erasure.entity';
import { ErasuresRepository } from './erasures.repository';
import { ErasuresService } from './erasures.service';
import { MentionsRepository } from './mentions.repository';
import { PersonalRowsRepository } from './personal-rows.repository';
import { TimelineRepository } from './timeline.repository';
import { TimelineService } from './timeline.service';
import { UserDataService } from './user-data.service';
import { UsersController } from './users.controller';

@Module({
  imports: [
    TypeOrmModule.forFeature([Erasure]),
    AccessModule,
    EventsModule,
    GateModule,
    ReportsModule,
    SeckillModule,
    WalletsModule,
  ],
  controllers: [UsersController],
  providers: [
    ErasuresRepository,
    ErasuresService,
    ErasureSweepCron,
    MentionsRepository,
    PersonalRowsRepository,
    TimelineRepository,
    TimelineService,
    UserDataService,
  ],
  exports: [ErasuresRepository],
})
export class UsersModule {}
