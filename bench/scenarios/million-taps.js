const { measureAnswers, settle } = require('../measure');
const { rain } = require('../subjects');

exports.about = 'Qiang: 1,000,000 taps at odds of 0.05, and what they leave in MySQL and Redis';

const SIZE_OF = { hash: 'hlen', set: 'scard', list: 'llen', stream: 'xlen', zset: 'zcard' };

/** Rate limits and activity expire by themselves, and only lucky taps have a rate limit. */
async function itemsInGate({ redis }, id) {
  let items = 0;
  for (const key of await redis.keys(`*:${id}:*`))
    if (!key.endsWith(':state')) items += await redis[SIZE_OF[await redis.type(key)]](key);
  return items;
}

exports.run = async (stage) => {
  const subject = await rain(stage, 0.05);
  const result = await measureAnswers(stage, subject, ['200', '201'], { answers: stage.scaled(1_000_000) });
  await settle(subject);
  const [wins, rejections, items] = [
    await subject.stored(),
    await stage.count('rejections'),
    await itemsInGate(stage, subject.id),
  ];
  return {
    ...result,
    // A winner is in the gate's set of holders.
    leftByMisses: rejections + items - wins,
    note: `${wins} wins; ${rejections} rejections in MySQL, and ${items} items in the gate`,
  };
};
