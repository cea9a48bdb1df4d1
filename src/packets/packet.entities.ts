import { Column, Entity, PrimaryColumn } from 'typeorm';

export const PACKET_KINDS = ['lucky', 'equal'] as const;
export const PACKET_STRATEGIES = ['realtime', 'presplit', 'database'] as const;
export const VISIBILITIES = ['participants', 'sender'] as const;

export type PacketKind = (typeof PACKET_KINDS)[number];
export type PacketStrategy = (typeof PACKET_STRATEGIES)[number];
export type Visibility = (typeof VISIBILITIES)[number];

@Entity('packets')
export class Packet {
  @PrimaryColumn('varchar') id!: string;
  @Column('varbinary') senderId!: string;
  /** An operator's packet is a campaign. */
  @Column('varchar') madeBy!: 'user' | 'operator';
  @Column('varchar') kind!: PacketKind;
  @Column('varchar') strategy!: PacketStrategy;
  @Column('bigint') amount!: number;
  /** The part of the amount that its sender had topped up, if any. */
  @Column('bigint') toppedUp!: number | null;
  @Column('int') count!: number;
  @Column('bigint') minShare!: number | null;
  @Column('bigint') maxShare!: number | null;
  @Column('varchar') greeting!: string | null;
  @Column('datetime') startsAt!: Date;
  @Column('datetime') endsAt!: Date;
  /** A JSON list of user ids. */
  @Column('text') recipients!: string | null;
  @Column('varbinary') groupName!: string | null;
  @Column('varbinary') passphraseDigest!: string | null;
  @Column('varchar') claimsVisibility!: Visibility;
  @Column('text') metadata!: string | null;
  /** Since when a claim needs a solved challenge. */
  @Column('datetime') challengedAt!: Date | null;
  /** Counts the changes to what the gate must know. */
  @Column('int') version!: number;
  /** `expired` once the remainder is refunded. */
  @Column('varchar') status!: 'open' | 'finished' | 'expired';
  @Column('int') claimedCount!: number;
  @Column('bigint') claimedAmount!: number;
  @Column('bigint') refundedAmount!: number;
  @Column('varbinary') luckiestUserId!: string | null;
  @Column('bigint') luckiestAmount!: number;
  @Column('datetime') finishedAt!: Date | null;
  @Column('datetime') createdAt!: Date;
}

/** A gift is free at once, unless it was topped up: a stolen card could then be cashed through an accomplice. */
export const sharesRipen = ({ madeBy, toppedUp }: Packet) => madeBy === 'operator' || toppedUp !== null;

@Entity('claims')
export class Claim {
  @PrimaryColumn('varchar') packetId!: string;
  @PrimaryColumn('int') position!: number;
  @Column('varbinary') userId!: string;
  @Column('varchar') entryId!: string;
  @Column('bigint') amount!: number;
  @Column('datetime') claimedAt!: Date;
}
