import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('refusal_counts')
export class RefusalCount {
  @PrimaryColumn('varchar') subjectId!: string;
  /** An error's code, or `miss`. */
  @PrimaryColumn('varchar') code!: string;
  @Column('bigint') count!: number;
}
