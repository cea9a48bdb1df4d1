const { measureWins, warmUp } = require('../measure');

const UNITS = 100_000_000;
const SET_UP = [
  'CREATE TABLE limit_sales (id INT PRIMARY KEY, free INT UNSIGNED)',
  'CREATE TABLE limit_counts (saleId INT, userId VARBINARY(128), units INT, PRIMARY KEY (saleId, userId))',
  `CREATE TABLE limit_orders (id BINARY(26) PRIMARY KEY, saleId INT, userId VARBINARY(128), units INT, total BIGINT,
     status TINYINT, payBy BIGINT, KEY (userId), KEY (saleId), KEY (status, payBy))`,
  `INSERT INTO limit_sales VALUES (1, ${UNITS})`,
];

exports.about = 'node:http and batches of the fewest rows, with no Redis and no rules';
exports.isBaseline = true;

exports.run = async (stage) => {
  for (const statement of SET_UP) await stage.sql(statement);
  await stage.startBaseline('batched');
  const sold = async () => UNITS - (await stage.sql('SELECT free FROM limit_sales'))[0].free;
  await warmUp(stage, { stored: sold });
  const before = await sold();
  return measureWins(stage, { stored: async () => (await sold()) - before });
};
