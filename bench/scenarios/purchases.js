const { prepareUsers } = require('../load/wrk');
const { measureWins, warmUp } = require('../measure');
const { watchingTheRow } = require('../row-lock');
const { sale } = require('../subjects');

/** On Vitess this is one shard's, which may not be the sale's. */
const redoBytesOf = async (stage) =>
  Number((await stage.sql("SHOW GLOBAL STATUS LIKE 'Innodb_os_log_written'"))[0].Value);

exports.about = 'Qiang: one hot sale';
exports.isCompared = true;

exports.run = async (stage) => {
  await warmUp(stage, await sale(stage));
  const hot = await sale(stage);
  prepareUsers(stage, stage.options);
  const before = await redoBytesOf(stage);
  const result = await watchingTheRow(stage, hot.id, () => measureWins(stage, hot));
  return { ...result, redoBytes: (await redoBytesOf(stage)) - before };
};
