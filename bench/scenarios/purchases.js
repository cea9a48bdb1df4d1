const { prepareUsers } = require('../load/wrk');
const { measureWins, warmUp } = require('../measure');
const { watchingTheRow } = require('../row-lock');
const { sale } = require('../subjects');

exports.about = 'Qiang: one hot sale';
exports.isCompared = true;

exports.run = async (stage) => {
  await warmUp(stage, await sale(stage));
  const hot = await sale(stage);
  prepareUsers(stage, stage.options);
  return watchingTheRow(stage, hot.id, () => measureWins(stage, hot));
};
