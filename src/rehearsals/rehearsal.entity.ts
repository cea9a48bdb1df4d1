import { Column, Entity, PrimaryColumn } from 'typeorm';

/** The row stays until all else of the rehearsal is removed. */
@Entity('rehearsals')
export class Rehearsal {
  /** That of its sale. */
  @PrimaryColumn('varchar') id!: string;
  /** From then on the workers remove it. Ending it early moves this forward. */
  @Column('datetime') expiresAt!: Date;
}
