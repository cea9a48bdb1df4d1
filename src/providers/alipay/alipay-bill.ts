import { parse } from 'csv-parse/sync';
import { unzipSync } from 'fflate';
import { toFen } from '../china';
import { ProviderError, type StatementLine } from '../provider';

const TIMEOUT_MS = 120_000;
const TITLE = '#支付宝业务明细查询';

/** The bill is a zip of two files in GBK: the day's details, and their summary. */
export async function downloadAlipayBill(url: string): Promise<StatementLine[]> {
  const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new ProviderError(`status ${response.status} for the bill`);
  const files = Object.values(unzipSync(new Uint8Array(await response.arrayBuffer())));
  const details = files
    .map((file) => new TextDecoder('gbk').decode(file))
    .find((text) => text.startsWith(TITLE));
  if (!details) throw new ProviderError('the bill has no details');
  const options = {
    columns: true,
    comment: '#',
    comment_no_infix: true,
    quote: false,
    trim: true,
    relax_column_count: true,
  } as const;
  return parse<Partial<Record<string, string>>>(details, options).map((cells) => {
    const isRefund = cells['业务类型'] === '退款';
    return {
      kind: isRefund ? 'refund' : 'payment',
      number: cells[isRefund ? '退款批次号/请求号' : '商户订单号'] ?? '',
      paymentReference: cells['支付宝交易号'] ?? '',
      amount: toFen(cells['订单金额（元）']),
    };
  });
}
