const { measureWins, warmUp, WINS } = require('../measure');
const { smallPackets } = require('../subjects');

exports.about = 'Qiang: packets of 10 shares, sent and claimed';

exports.run = async (stage) => {
  await warmUp(stage, await smallPackets(stage));
  return measureWins(stage, await smallPackets(stage), [...WINS, 'sent']);
};
