import { Formatter } from 'wechatpay-axios-plugin';
import { toFen } from '../china';
import { isOwnNumber } from '../numbers';
import type { StatementLine } from '../provider';

/**
 * Whether a refund in the bill counts as paid out. The bill has the status of that night, which may be `PROCESSING`.
 * Our own refunds in that state are left out here, because the statement check asks about each of them.
 */
const hasMoved = (status?: string, number?: string) =>
  status === 'SUCCESS' || (status === 'PROCESSING' && !isOwnNumber(number));

export function* linesOfWechatPayBill(bill: Buffer): Iterable<StatementLine> {
  const [header = '', ...rows] = bill.toString().trim().split(/\r?\n/);
  const columns = header.split(/\s*[,，]\s*/);
  // In the newer layout the other amounts are less any coupon. The older one has only whole amounts.
  const [paid, refunded] = columns.includes('订单金额')
    ? ['订单金额', '申请退款金额']
    : ['总金额', '退款金额'];
  // The last two lines are totals.
  for (const row of rows.slice(0, -2)) {
    const cells = Formatter.castCsvLine(row, columns) as Partial<Record<string, string>>;
    const line = (kind: StatementLine['kind'], numberColumn: string, amountColumn: string) => ({
      kind,
      number: cells[numberColumn] ?? '',
      paymentReference: cells['微信订单号'] ?? '',
      amount: toFen(cells[amountColumn]),
    });
    if (cells['交易状态'] === 'SUCCESS') yield line('payment', '商户订单号', paid);
    else if (hasMoved(cells['退款状态'], cells['商户退款单号']))
      yield line('refund', '商户退款单号', refunded);
  }
}
