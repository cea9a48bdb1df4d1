const { measureAnswers, warmUp } = require('../measure');
const { room } = require('../subjects');

exports.about = 'Qiang: the public view of a waiting room';

exports.run = async (stage) => {
  const subject = { path: `/v1/rooms/${(await room(stage)).id}`, script: 'wrk-get.lua' };
  await warmUp(stage, subject);
  return measureAnswers(stage, subject, ['200']);
};
