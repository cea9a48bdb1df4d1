const { paced, summarise } = require('../load/paced');
const { expecting, warmUp, WINS } = require('../measure');
const { packet } = require('../subjects');

exports.about = 'Qiang: claims that arrive steadily, at half the peak rate';
exports.needs = ['claims'];

exports.run = async (stage, { claims }) => {
  const perSecond = Math.ceil(claims.rate / 2);
  await warmUp(stage, await packet(stage));
  const [warm, hot] = [await packet(stage), await packet(stage)];
  // The generator is JavaScript too, and needs its own warm-up.
  await paced(stage.url, { path: warm.path, tokens: stage.users.take(perSecond), perSecond });

  const tokens = stage.users.take(perSecond * stage.options.seconds);
  const { answers, ...cost } = await stage.meter(async () => ({
    answers: await paced(stage.url, { path: hot.path, tokens, perSecond }),
  }));
  const rate = (await hot.stored()) / cost.seconds;
  return expecting(WINS, { ...cost, ...summarise(answers), rate, unit: 'stored' });
};
