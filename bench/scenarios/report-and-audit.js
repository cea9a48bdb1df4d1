const { copySale } = require('../copies');
const { pastSale } = require('../past-sales');

const ORDERS_PER_SALE = 20_000;
const SALES = 50;
const HOUR_MS = 3_600_000;

exports.about = 'Qiang: the reports of 50 past sales with 1,000,000 orders in all, and then the full audit';

/** With no worker, so that the workers' own audits of the new rows take no share of the cores. */
exports.topology = 'baseline';

exports.run = async (stage) => {
  const id = await pastSale(stage, ORDERS_PER_SALE, { strategy: 'database' });
  const copies = stage.scaled(SALES) - 1;
  const agesMs = Array.from({ length: copies }, (_, index) => (copies - index) * HOUR_MS);
  await copySale(stage, id, agesMs);
  const [orders, sales] = [await stage.count('orders'), await stage.sql('SELECT id FROM sales')];

  const reports = await stage.meter(async () => {
    let ordered = 0;
    for (const sale of sales) ordered += (await stage.admin('GET', `/sales/${sale.id}/report`)).ordered;
    if (ordered !== orders) throw new Error(`The reports count ${ordered} of ${orders} orders.`);
  });
  const audit = await stage.meter(() => stage.audit());
  return {
    reportSeconds: reports.seconds,
    auditSeconds: audit.seconds,
    note: `${orders} orders; their ${sales.length} reports took ${reports.seconds.toFixed(1)} s, and the full audit ${audit.seconds.toFixed(1)} s`,
  };
};
