import { DateTime } from 'luxon';
import type { Provider } from './provider';

/** WeChat Pay and Alipay have a day's statement by about 10 the next morning. */
export const STATEMENT_READY_AFTER = { hours: 12 };

/** The start of the first day whose statement need not be whole yet. */
export const firstOpenDay = ({ statements }: Provider, now: Date) =>
  DateTime.fromJSDate(now, { zone: statements?.zone }).minus(STATEMENT_READY_AFTER).startOf('day');
