import { is, Optional } from '../../platform';

export class MoneyQuery {
  /** By default six days before `lastDay`. */
  @Optional(is.day)
  firstDay?: string;

  /** It counts too. By default today, and at most 91 days after `firstDay`. */
  @Optional(is.day)
  lastDay?: string;

  /** Whose midnights divide the days. */
  @Optional(is.timeZone)
  timeZone: string = 'UTC';
}
