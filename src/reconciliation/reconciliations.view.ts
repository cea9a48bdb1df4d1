export class RepairView {
  id!: string;
  /** `packet`, `sale` or `rain`. Repairs from before version 0.3.0 may say `quota`. */
  kind!: string;
  /** The id of the packet, sale or rain. */
  subjectId!: string;
  /** What was found to be wrong. */
  finding!: string;
  /** A gate is dropped if MySQL does not know its subject. */
  action!: 'rebuilt' | 'dropped';
  durationMs!: number;
  createdAt!: Date;
}

export class ReconciliationView {
  /** How many gates were compared with MySQL. */
  checked!: number;
  /** What this run repaired. */
  repairs!: RepairView[];
  /** Always 0, since a run that could not mend every gate is 503. */
  unrepaired!: number;
}
