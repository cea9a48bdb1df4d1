import { ApiPropertyOptional } from '@nestjs/swagger';
import { is, Optional } from '../../platform';
import { NAMED_KINDS, RULES } from './kinds';

export class AuditQuery {
  /** `everyday` leaves out what was found clean after its end and has not changed since. The default is `full`. */
  @Optional(is.oneOf(['full', 'everyday']))
  scope?: 'full' | 'everyday';

  /** Checks only this invariant, so that a long audit can be asked for in steps. */
  @Optional(is.oneOf(RULES))
  rule?: string;

  /** `saleId` and the like. */
  [subjectId: `${string}Id`]: string | undefined;
}

for (const { kind } of NAMED_KINDS) {
  Optional(is.id)(AuditQuery.prototype, `${kind}Id`);
  ApiPropertyOptional({
    type: String,
    description: `Checks only this ${kind}, with the rows that belong to it.`,
  })(AuditQuery.prototype, `${kind}Id`);
}
