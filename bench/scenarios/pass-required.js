const { load, measureAnswers, warmUp } = require('../measure');
const { room } = require('../subjects');

exports.about = 'Qiang: purchases with no pass, while the room calls 100 people a second';

exports.run = async (stage) => {
  const line = await room(stage, { rate: 100 });
  await load(stage, line, { wins: stage.scaled(5_000) });
  await stage.admin('PATCH', `/sales/${line.id}`, { startsAt: new Date() });
  await warmUp(stage, { path: line.purchases });
  return measureAnswers(stage, { path: line.purchases }, ['pass_required']);
};
