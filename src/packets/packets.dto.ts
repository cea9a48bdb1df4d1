import { isSolution } from '../access';
import { is, type Metadata, Nullable, Optional, Required } from '../platform';
import {
  PACKET_KINDS,
  PACKET_STRATEGIES,
  type PacketKind,
  type PacketStrategy,
  VISIBILITIES,
  type Visibility,
} from './packet.entities';

export const MAX_CAMPAIGN_SHARES = 10_000_000;

export class SendPacketDto {
  /** The total, in minor units. */
  @Required(is.money)
  amount!: number;

  /** The number of shares. */
  @Required(is.integer(1, MAX_CAMPAIGN_SHARES))
  count!: number;

  /** `lucky` by default. The shares of an `equal` packet differ by at most a cent. */
  @Nullable(is.oneOf(PACKET_KINDS))
  kind?: PacketKind | null;

  @Nullable(is.text(200, 0))
  greeting?: string | null;

  /** Now by default. */
  @Optional(is.time)
  startsAt?: Date;

  /** 24 hours after the start by default. */
  @Optional(is.time)
  endsAt?: Date;

  /** The only users who may claim. */
  @Optional(is.listOf(is.userId, 1_000))
  recipients?: string[];

  /** A claimant's token must list this in `groups`. */
  @Optional(is.userId)
  group?: string;

  /** Compared without invisible characters, after trimming, NFKC and case folding. It is never returned. */
  @Optional(is.text(200))
  passphrase?: string;

  @Optional(is.money)
  minShare?: number;

  @Optional(is.money)
  maxShare?: number;

  /** Who sees the claims and the luckiest. */
  @Optional(is.oneOf(VISIBILITIES))
  claimsVisibility?: Visibility;

  @Nullable(is.metadata)
  metadata?: Metadata | null;
}

export class SendCampaignDto extends SendPacketDto {
  /** Whose wallet pays for it. */
  @Required(is.userId)
  senderId!: string;

  @Nullable(is.oneOf(PACKET_STRATEGIES))
  strategy?: PacketStrategy | null;
}

export class EditPacketDto {
  /** Whether a claim needs a solved challenge. */
  @Required(is.boolean)
  challenge!: boolean;
}

export class ClaimDto {
  @Nullable(is.text(200, 0))
  passphrase?: string | null;

  /** A solved challenge, as ALTCHA's payload. */
  @Nullable(isSolution)
  solution?: string | null;
}
