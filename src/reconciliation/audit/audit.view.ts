import { ApiProperty } from '@nestjs/swagger';
import { RULES } from './kinds';

export class ViolationView {
  invariant!: string;
  /** The id of the row at fault, or `<packet or sale id>:<user id>`. */
  subject!: string;
  /** The right value, or the most that is allowed. */
  expected!: number;
  actual!: number | null;
}

export class RuleView {
  @ApiProperty({ enum: RULES })
  name!: string;
}

export class AuditView {
  ok!: boolean;
  /** Up to 100 for each invariant. */
  violations!: ViolationView[];
}

export class AuditStateView {
  /** When the workers last finished a pass through everything. */
  fullPassFinishedAt!: Date | null;
  /** How many subjects they found at fault. The everyday audit names them. */
  failedSubjects!: number;
}
