const { zipSync } = require('fflate');
const { DAY, chinaTime, fromChinaTime, total, yuan } = require('./formats');

const DETAIL_COLUMNS =
  '支付宝交易号,商户订单号,业务类型,商品名称,创建时间,完成时间,门店编号,门店名称,操作员,终端号,对方账户,' +
  '订单金额（元）,商家实收（元）,支付宝红包（元）,集分宝（元）,支付宝优惠（元）,商家优惠（元）,券核销金额（元）,' +
  '券名称,商家红包消费金额（元）,卡消费金额（元）,退款批次号/请求号,服务费（元）,分润（元）,备注';
const SUMMARY_COLUMNS = '门店编号,门店名称,交易订单总笔数,退款订单总笔数,订单金额（元）,商家实收（元）';
const RULE = '-'.repeat(40);

/** Node reads GBK and cannot write it, so its decoder is turned around. */
function gbkEncoder() {
  const decoder = new TextDecoder('gbk');
  const codes = new Map();
  for (let lead = 0x81; lead <= 0xfe; lead++) {
    for (let trail = 0x40; trail <= 0xfe; trail++)
      codes.set(decoder.decode(Uint8Array.of(lead, trail)), String.fromCharCode(lead, trail));
  }
  return (text) =>
    Buffer.from(
      text.replace(/\P{ASCII}/gu, (character) => codes.get(character) ?? '?'),
      'latin1',
    );
}

/** Alipay's file names are GBK too. fflate would write UTF-8, so they replace placeholders of the same length. */
function zipInGbk(files) {
  const gbk = gbkEncoder();
  const entries = Object.entries(files).map(([name, text], i) => ({
    name: gbk(name),
    placeholder: `${i}`.padEnd(gbk(name).length, '~'),
    content: gbk(text),
  }));
  const zip = Buffer.from(
    zipSync(Object.fromEntries(entries.map((entry) => [entry.placeholder, entry.content]))),
  );
  for (const { name, placeholder } of entries) {
    name.copy(zip, zip.indexOf(placeholder));
    name.copy(zip, zip.lastIndexOf(placeholder));
  }
  return zip;
}

const longTime = (time) => chinaTime(time).replace(/-(\d+)-(\d+)/, '年$1月$2日');

/** Nothing is quoted, though a title or a remark may have commas. Many cells end in a tab, which keeps a spreadsheet from reading them as numbers. */
const row = (trade, type, time, amount, refundNumber) =>
  [
    `${trade.reference}\t,${trade.number}\t,${type}\t,${trade.subject}`,
    `${chinaTime(trade.createdAt)},${chinaTime(time)},\t,\t,\t,\t,*三(138****00)\t,${yuan(amount)},${yuan(amount)}`,
    `0.00,0.00,0.00,0.00,0.00,,0.00\t,0.00,${refundNumber}\t,0.00,0.00,${refundNumber && 'too big, sent back'}`,
  ].join(',');

/** The bill of type `trade`: a zip of the day's details and their summary. */
function alipayBill(sellerId, day, trades, refunds) {
  const account = `${sellerId}0156`;
  const start = fromChinaTime(`${day} 00:00:00`);
  const sheet = (title, rows, footer) =>
    [
      `#支付宝${title}查询`,
      `#账号：[${account}]`,
      `#起始日期：[${longTime(start)}]   终止日期：[${longTime(start + DAY)}]`,
      `#${RULE}${title}列表${RULE}`,
      ...rows,
      `#${RULE}${title}列表结束${RULE}`,
      ...footer,
      `#导出时间：[${longTime(Date.now())}]\r\n`,
    ].join('\r\n');
  const details = [
    DETAIL_COLUMNS,
    ...trades.map((trade) => row(trade, '交易', trade.paidAt, trade.amount, '')),
    ...refunds.map(({ number, amount, details }) =>
      row(details.trade, '退款', details.endedAt, -amount, number),
    ),
  ];
  const totals = [
    `#交易合计：${trades.length}笔，商家实收共${yuan(total(trades))}元，商家优惠共0.00元`,
    `#退款合计：${refunds.length}笔，商家实收退款共${yuan(-total(refunds))}元，商家优惠退款共0.00元`,
  ];
  const net = yuan(total(trades) - total(refunds));
  const summary = [SUMMARY_COLUMNS, `合计,,${trades.length},${refunds.length},${net},${net}`];
  const name = `${account}_${day.replaceAll('-', '')}_业务明细`;
  return zipInGbk({
    [`${name}(汇总).csv`]: sheet('业务汇总', summary, []),
    [`${name}.csv`]: sheet('业务明细', details, totals),
  });
}

module.exports = { alipayBill };
