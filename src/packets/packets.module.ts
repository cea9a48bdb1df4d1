import { Module, type OnModuleInit } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { join } from 'node:path';
import { AccessModule } from '../access';
import { EventsModule } from '../events';
import { GateModule, RushKinds } from '../gate';
import type { Feature } from '../platform';
import { WalletsModule } from '../wallets';
import { AdminPacketsController } from './admin-packets.controller';
import { ClaimSettlement } from './claim-settlement';
import { ClaimsRepository } from './claims.repository';
import { ClaimsService } from './claims.service';
import { Claim, Packet } from './packet.entities';
import { PacketClosingService } from './packet-closing.service';
import { PACKET, PacketGate } from './packet-gate';
import { PACKET_AUDIT } from './packets.audit';
import { PacketsController } from './packets.controller';
import { PacketsRepository } from './packets.repository';
import { PacketsService } from './packets.service';
import { PACKET_TABLES } from './packets.tables';
import { SendingService } from './sending.service';

@Module({
  imports: [TypeOrmModule.forFeature([Packet, Claim]), AccessModule, GateModule, WalletsModule, EventsModule],
  controllers: [PacketsController, AdminPacketsController],
  providers: [
    ClaimSettlement,
    ClaimsRepository,
    ClaimsService,
    PacketClosingService,
    PacketGate,
    PacketsRepository,
    PacketsService,
    SendingService,
  ],
  exports: [PacketClosingService, PacketsRepository, PacketsService],
})
export class PacketsModule implements OnModuleInit {
  constructor(
    private readonly kinds: RushKinds,
    private readonly gate: PacketGate,
    private readonly winners: ClaimsRepository,
    private readonly settlement: ClaimSettlement,
  ) {}

  onModuleInit(): void {
    const { gate, winners, settlement } = this;
    this.kinds.register({ name: PACKET, rules: join(__dirname, 'claim.lua'), gate, winners, settlement });
  }
}

export const PACKETS: Feature = { module: PacketsModule, tables: PACKET_TABLES, audits: [PACKET_AUDIT] };
