require('../../dist/src/features');
const { isSpread } = require('../../dist/src/platform/database/vschema');
const { SHARDS } = require('../../test/servers');
const { measureWins, warmUp } = require('../measure');
const { sum } = require('../meter');
const { sales } = require('../subjects');

const SALES = 200;

const largestShare = (values) => Math.max(...values) / sum(values);

exports.about = 'Qiang: 200 sales at once, and on Vitess how the shards share them';
exports.run = async (stage) => {
  await warmUp(stage, await sales(stage, SALES));
  const subject = await sales(stage, SALES);
  const { vitess } = stage.rig;
  const before = await vitess?.rowCounts();
  const result = await measureWins(stage, subject);
  if (!vitess) return result;

  const added = Object.entries(await vitess.rowCounts()).map(([table, counts]) => ({
    table,
    counts: counts.map((count, shard) => count - before[table][shard]),
  }));
  const grown = added.filter(({ counts }) => sum(counts) > 0);
  const unsharded = sum(grown.filter(({ table }) => !isSpread(table)).flatMap(({ counts }) => counts));
  return {
    ...result,
    winShare: largestShare(added.find(({ table }) => table === 'orders').counts),
    cpuShare: largestShare(SHARDS.map((shard) => result.cpuUs[shard])),
    unshardedRowsPerSecond: unsharded / result.seconds,
    note: `new rows by shard: ${grown.map(({ table, counts }) => `${table} ${counts.join(' + ')}`).join(', ')}`,
  };
};
