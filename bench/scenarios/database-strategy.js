const { measureWins, warmUp } = require('../measure');
const { packet } = require('../subjects');

exports.about = 'Qiang: one hot packet, with no Redis';

exports.run = async (stage) => {
  await warmUp(stage, await packet(stage, { strategy: 'database' }));
  return measureWins(stage, await packet(stage, { strategy: 'database' }));
};
