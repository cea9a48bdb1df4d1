const { paced, summarise } = require('../load/paced');
const { expecting, warmUp, WINS } = require('../measure');
const { packet } = require('../subjects');

/** Honest users are impatient too. */
const TAPS_PER_USER = 3;

exports.about = 'Qiang: one bot sends every other request, at half the peak rate';
exports.needs = ['claims'];

exports.run = async (stage, { claims }) => {
  await warmUp(stage, await packet(stage));
  const { path } = await packet(stage);
  const perSecond = Math.ceil(claims.rate / 2);
  const honest = stage.users.take(Math.ceil((perSecond * stage.options.seconds) / 2 / TAPS_PER_USER));
  const bot = stage.users.tokenOf('bot');
  const tokens = honest.flatMap((token) => Array(TAPS_PER_USER).fill([token, bot]).flat());

  const { answers, ...cost } = await stage.meter(async () => ({
    answers: await paced(stage.url, { path, tokens, perSecond }),
  }));
  const ofBot = summarise(answers.filter((_, index) => tokens[index] === bot));
  const ofHonest = summarise(answers.filter((_, index) => tokens[index] !== bot));
  const botLimited = ofBot.outcomes.rate_limited ?? 0;
  return expecting([...WINS, '200'], {
    ...cost,
    ...ofHonest,
    requests: answers.length,
    rate: answers.length / cost.seconds,
    unit: 'answered',
    botLimited,
    note: `latency and outcomes are the honest users'; the bot got 429 for ${botLimited} of ${ofBot.requests}`,
  });
};
