export { PacketClosingService } from './packet-closing.service';
export type { Packet } from './packet.entities';
export { PACKETS, PacketsModule } from './packets.module';
export { type DuePacket, PacketsRepository } from './packets.repository';
export { PacketsService } from './packets.service';
export { PacketView } from './packets.view';
export { flawInSplit } from './new-packet';
export { MAX_CAMPAIGN_SHARES } from './packets.dto';
export { boundsOf, draw, secureUniform, type Uniform } from './draw';
