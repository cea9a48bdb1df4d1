import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A user whom a waiting room has called, and for whom it keeps units free. The row goes once the pass is used or has lapsed. */
@Entity('passes')
export class Pass {
  @PrimaryColumn('varchar') roomId!: string;
  @PrimaryColumn('varbinary') userId!: string;
  /** By the room's clock. A purchase clears it, in the transaction that takes the units. */
  @Column('bigint') endsAtMs!: number | null;
}
