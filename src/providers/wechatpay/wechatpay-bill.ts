import { Formatter } from 'wechatpay-axios-plugin';
import { timeInChina, toFen } from '../china';
import { isOwnNumber } from '../numbers';
import type { StatementLine } from '../provider';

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
      at: timeInChina(cells['交易时间']),
    });
    // A refund has the status of that night, and no later bill tells how it ended.
    const isProcessing = cells['退款状态'] === 'PROCESSING';
    if (cells['交易状态'] === 'SUCCESS') yield line('payment', '商户订单号', paid);
    else if (cells['退款状态'] === 'SUCCESS' || isProcessing) {
      const refund = line('refund', '商户退款单号', refunded);
      yield { ...refund, isUnsettled: isProcessing && isOwnNumber(refund.number) };
    }
  }
}
