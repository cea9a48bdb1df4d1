import { unzipSync } from 'fflate';
import { timeInChina, toFen } from '../china';
import { ProviderError, type StatementLine } from '../provider';

const TIMEOUT_MS = 120_000;
const TITLE = '#支付宝业务明细查询';
const TIME = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$/;

/** The bill is a zip of two files in GBK: the day's details, and their summary. */
export async function downloadAlipayBill(url: string): Promise<StatementLine[]> {
  const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new ProviderError(`status ${response.status} for the bill`);
  const files = Object.values(unzipSync(new Uint8Array(await response.arrayBuffer())));
  const details = files
    .map((file) => new TextDecoder('gbk').decode(file))
    .find((text) => text.startsWith(TITLE));
  if (!details) throw new ProviderError('the bill has no details');
  const [columns = [], ...rows] = details
    .split(/\r?\n/)
    .filter((line) => line.trim() && !line.startsWith('#'))
    .map((line) => line.split(',').map((cell) => cell.trim()));
  return rows.map((row) => {
    const cells = cellsOf(row, columns);
    const isRefund = cells['业务类型'] === '退款';
    return {
      kind: isRefund ? 'refund' : 'payment',
      number: cells[isRefund ? '退款批次号/请求号' : '商户订单号'] ?? '',
      paymentReference: cells['支付宝交易号'] ?? '',
      amount: toFen(cells['订单金额（元）']),
      at: timeInChina(cells['完成时间']),
    };
  });
}

/** Nothing is quoted, so each comma in a title adds a cell. The title ends where the two times after it begin. */
function cellsOf(row: string[], columns: string[]): Partial<Record<string, string>> {
  const title = columns.indexOf('商品名称');
  let commas = Math.max(row.length - columns.length, 0);
  while (commas > 0 && ![1, 2].every((place) => TIME.test(row[title + commas + place] ?? ''))) commas--;
  return Object.fromEntries(
    columns.map((name, place) => [name, row[place > title ? place + commas : place]]),
  );
}
