const { measureAnswers, warmUp } = require('../measure');
const { sale } = require('../subjects');

exports.about = 'Qiang: a sale that is sold out';

exports.run = async (stage) => {
  // The warm-up takes the stock, so there are winners, who must never be told that it is sold out.
  const subject = await sale(stage, { quantity: stage.scaled(1_000) });
  await warmUp(stage, subject);
  return measureAnswers(stage, subject, ['sold_out']);
};
