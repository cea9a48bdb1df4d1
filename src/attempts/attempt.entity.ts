import { Column, Entity, PrimaryColumn } from 'typeorm';
import { DAY_MS, idFloor, type RushKindName } from '../platform';

/** After the last refusal that a row counts. */
export const KEPT_DAYS = 7;

/** In place of a user's or a subject's id that there was no room for. No real id is empty. */
export const SHED = '';

/** The least id that is still kept, since ids start with their time. */
export const keptSince = (now: Date) => idFloor(new Date(now.getTime() - KEPT_DAYS * DAY_MS));

/** How often one user was refused with one code at one sale, packet or rain. */
@Entity('attempts')
export class Attempt {
  @PrimaryColumn('varbinary') userId!: string;
  @PrimaryColumn('varchar') subjectId!: string;
  @PrimaryColumn('varchar') code!: string;
  /** Made from `lastAt`, and again whenever that moves, so that it orders the lists and the purge. */
  @Column('varchar') id!: string;
  @Column('varchar') kind!: RushKindName | null;
  @Column('bigint') count!: number;
  @Column('datetime') firstAt!: Date;
  @Column('datetime') lastAt!: Date;
}
