const { measureWins, warmUp } = require('../measure');
const { room } = require('../subjects');

exports.about = 'Qiang: places in one waiting room';

exports.run = async (stage) => {
  await warmUp(stage, await room(stage));
  return measureWins(stage, await room(stage));
};
