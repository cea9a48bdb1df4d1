const DAY_MS = 86_400_000;

exports.about = 'Qiang: importing a sheet of 10,000 sales, against one of 1,000';

/** Each row is a sale of its own with a start of its own, which is the most work that a row can be. */
function sheetOf(name, count) {
  const wallTime = (ms) => new Date(Date.now() + ms).toISOString().slice(0, 16).replace('T', ' ');
  const rows = Array.from({ length: count }, (_, index) => {
    const startMs = 2 * DAY_MS + index * 60_000;
    return `${name}-${index},商品 ${index},19.90,100,${wallTime(startMs)},${wallTime(startMs + DAY_MS)}`;
  });
  return ['sku,title,price,quantity,startsAt,endsAt', ...rows].join('\r\n');
}

function importSales(stage, name, count) {
  const request = {
    method: 'POST',
    headers: { authorization: `Bearer ${stage.env.ADMIN_TOKEN}` },
    body: sheetOf(name, count),
  };
  return stage.meter(async () => {
    const response = await fetch(`${stage.url}/v1/admin/sales/imports?timeZone=Asia/Shanghai`, request);
    const { created, code } = await response.json();
    if (created !== count) throw new Error(`Importing ${count} sales answered ${code ?? created}.`);
    return { requests: count };
  });
}

exports.run = async (stage) => {
  const count = stage.scaled(1_000);
  await importSales(stage, 'warm-up', count);
  const small = await importSales(stage, 'small', count);
  const large = await importSales(stage, 'large', 10 * count);
  const took = ({ requests, seconds }) => `${requests} rows in ${seconds.toFixed(2)} s`;
  return {
    ...large,
    rate: large.requests / large.seconds,
    unit: 'imported',
    timeGrowth: large.seconds / small.seconds,
    note: `${took(small)}, ${took(large)}`,
  };
};
