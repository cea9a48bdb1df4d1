import { is, Optional, passing, type Rule } from '../../platform';
import { MAX_UNITS } from '../../seckill';
import { DATE_ORDERS, type DateOrder } from './days';

const encoding: Rule = {
  mustBe: 'an encoding such as utf-8, gbk, gb18030, big5 or utf-16le',
  code: 'not_an_encoding',
  checks: passing((value) => {
    try {
      return typeof value === 'string' && new TextDecoder(value).encoding !== '';
    } catch {
      return false;
    }
  }),
  schema: { type: 'string' },
};

export class ImportQuery {
  /** Check the sheet and show what it would create, and store nothing. */
  @Optional(is.flag)
  dryRun: boolean = false;

  /** Edit the sales whose rows have changed, which is otherwise an error. With `promotion`, also replace those that were imported without it. */
  @Optional(is.flag)
  edit: boolean = false;

  /** Of the times that have no offset. */
  @Optional(is.timeZone)
  timeZone?: string;

  /** Of dates such as `12/5/2030`: day, month and year. It is needed only if no date in the file shows it. */
  @Optional(is.oneOf(DATE_ORDERS))
  dateOrder?: DateOrder;

  /** Of a CSV file. */
  @Optional(encoding)
  encoding: string = 'utf-8';

  /** Take a price of 0, which gives the units away. */
  @Optional(is.flag)
  allowFree?: boolean;

  /** Makes the sales one promotion, with this title. */
  @Optional(is.text(200))
  promotion?: string;

  /** Over the whole promotion. */
  @Optional(is.digits(1, MAX_UNITS))
  perUserLimit?: number;
}
