const { load, until } = require('../measure');
const { packet } = require('../subjects');

const FLUSHES = 9;

exports.about = 'Qiang: how soon a flushed gate admits again, with 10,000 winners and with 1,000,000';

/** Redis has lost everything, and a newcomer asks until the gate admits them. The direct path never answers 202. */
async function msUntilAdmitted(stage, subject) {
  const newcomer = stage.users.tokenOf(`newcomer-${performance.now()}`);
  const stored = await subject.stored();
  await stage.redis.flushall('ASYNC');
  const startedMs = performance.now();
  const claim = () => stage.call(newcomer, 'POST', subject.path, undefined, { prefer: 'respond-async' });
  await until('an admission', async () => (await claim()).status === 202);
  const ms = performance.now() - startedMs;
  await until('its settlement', async () => (await subject.stored()) > stored);
  return ms;
}

const medianOf = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

exports.run = async (stage) => {
  const subjects = [await packet(stage), await packet(stage)];
  await load(stage, subjects[0], { wins: stage.scaled(10_000) });
  await load(stage, subjects[1], { wins: stage.scaled(1_000_000) });
  const [few, many] = await Promise.all(subjects.map((subject) => subject.stored()));
  await stage.startQiang();

  return stage.meter(async () => {
    const times = [[], []];
    for (let flush = 0; flush < FLUSHES; flush++)
      for (const [index, subject] of subjects.entries())
        times[index].push(await msUntilAdmitted(stage, subject));
    const [smallMs, largeMs] = times.map(medianOf);
    const note = `${smallMs.toFixed(1)} ms with ${few} winners, ${largeMs.toFixed(1)} ms with ${many}; ${Math.max(...times.flat()).toFixed(0)} ms at worst`;
    return { requests: 2 * FLUSHES, smallMs, largeMs, note };
  });
};
