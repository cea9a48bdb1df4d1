const { load, measureAnswers, warmUp } = require('../measure');
const { room } = require('../subjects');

exports.about = 'Qiang: 10,000 people who wait ask for their places';

exports.run = async (stage) => {
  const [line, users] = [await room(stage, { quantity: 100 }), stage.scaled(10_000)];
  // A load's last requests may be cut off, so it goes a little further than the users who will poll.
  await load(stage, line, { wins: users + 2 * stage.options.connections });
  await stage.admin('PATCH', `/sales/${line.id}`, { startsAt: new Date() });
  const env = { USERS: Math.ceil(users / stage.urls.length), TOKENS_OFFSET: 0, TOKENS_STRIDE: 1 };
  const subject = { path: `${line.path}/me`, script: 'wrk-polls.lua', env };
  await warmUp(stage, subject);
  return measureAnswers(stage, subject, ['200']);
};
