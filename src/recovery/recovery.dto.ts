import { is, Optional, PageQuery } from '../platform';
import { STRAY_STATUSES, type StrayStatus } from './stray.entity';

export class StraysQuery extends PageQuery {
  @Optional(is.oneOf(STRAY_STATUSES))
  status?: StrayStatus;
}
