const { measureWins, warmUp, WINS } = require('../measure');
const { packet } = require('../subjects');

exports.about = 'Qiang: a packet of 200,000 shares claimed to its end, against one of 20,000';

exports.run = async (stage) => {
  const claimAll = async (count) =>
    measureWins(stage, await packet(stage, { count }), [...WINS, 'sold_out'], { wins: count });
  await warmUp(stage, await packet(stage));
  const small = await claimAll(stage.scaled(20_000));
  const large = await claimAll(stage.scaled(200_000));
  return {
    ...large,
    smallRate: small.rate,
    note: `a tenth of the size: ${Math.round(small.rate)}/s and ${Math.round(small.peakMb)} MB`,
  };
};
