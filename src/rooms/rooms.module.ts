import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { AccessModule } from '../access';
import { EventsModule } from '../events';
import { LinesModule } from '../lines';
import { type Feature, ownedByUser } from '../platform';
import { SeckillModule } from '../seckill';
import { CalledUsers } from './called-users';
import { CallsCron } from './calls.cron';
import { KnownRooms } from './known-rooms';
import { Passes } from './passes';
import { PlaceLookups } from './place-lookups.service';
import { PlacesService } from './places.service';
import { RoomLocks } from './room-locks';
import { Room } from './room.entity';
import { ROOM_AUDIT } from './rooms.audit';
import { AdminRoomsController, RoomsController } from './rooms.controller';
import { ROOM_GAUGES } from './rooms.metrics';
import { RoomsRepository } from './rooms.repository';

@Module({
  imports: [TypeOrmModule.forFeature([Room]), AccessModule, EventsModule, LinesModule, SeckillModule],
  controllers: [RoomsController, AdminRoomsController],
  providers: [
    CalledUsers,
    CallsCron,
    KnownRooms,
    Passes,
    PlaceLookups,
    PlacesService,
    RoomLocks,
    RoomsRepository,
  ],
  exports: [Passes],
})
export class RoomsModule {}

export const ROOMS: Feature = {
  module: RoomsModule,
  tables: {
    rooms: { shardKey: 'id' },
    passes: { shardKey: 'roomId', personal: ownedByUser({}, 'roomId IN (:saleIds)') },
  },
  audits: [ROOM_AUDIT],
  gauges: [ROOM_GAUGES],
};
