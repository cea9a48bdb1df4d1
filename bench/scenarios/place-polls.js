const { load, measureAnswers, warmUp } = require('../measure');
const { room } = require('../subjects');

exports.about = 'Qiang: 10,000 people who wait ask for their places';

exports.run = async (stage) => {
  const [line, users] = [await room(stage, { quantity: 100 }), stage.scaled(10_000)];
  // Each wrk leaves out its first request and may cut off its last ones, so only the users in between poll.
  await load(stage, line, { wins: users + 2 * stage.options.connections });
  await stage.admin('PATCH', `/sales/${line.id}`, { startsAt: new Date() });
  const env = {
    USERS: Math.ceil(users / stage.urls.length),
    TOKENS_OFFSET: stage.urls.length * stage.users.lineBytes,
    TOKENS_STRIDE: 1,
  };
  const subject = { path: `${line.path}/me`, script: 'wrk-polls.lua', env };
  await warmUp(stage, subject);
  return measureAnswers(stage, subject, ['200']);
};
