import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A webhook that is owed. It lives in MySQL, so that a job which Redis loses is only late. */
@Entity('webhook_deliveries')
export class Delivery {
  /** The event's place in the feed. */
  @PrimaryColumn('bigint') position!: number;
  /** The row that holds the event. */
  @Column('bigint') seq!: number;
  @Column('int') failures!: number;
  @Column('datetime') dueAt!: Date;
}
