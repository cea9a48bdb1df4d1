const { load, until } = require('../measure');
const { packet } = require('../subjects');

const SLOWLOG_FROM_US = 1_000;
const SLOWLOG_LENGTH = 10_000;

exports.about = 'Qiang: rebuilding the gate of a packet with 1,000,000 winners';

/** Redis has lost everything, and a newcomer keeps asking until they win. */
async function afterLoss(stage, subject) {
  const newcomer = stage.users.tokenOf('newcomer');
  await stage.redis.flushall('ASYNC');
  return stage.meter(async () => {
    const claim = () => stage.call(newcomer, 'POST', subject.path);
    await until('a win', async () => [200, 201].includes((await claim()).status));
    await until('the first repair', async () => (await stage.count('repairs')) > 0);
  });
}

/** The gate is there but wrong, so its million winners must be dropped as well as loaded. */
async function afterDrift(stage, subject) {
  const repairs = await stage.count('repairs');
  await stage.sql(`UPDATE gates SET drift = 'benchmark', driftCount = driftCount + 1 WHERE id = ?`, [
    subject.id,
  ]);
  return stage.meter(() => until('the second repair', async () => (await stage.count('repairs')) > repairs));
}

exports.run = async (stage) => {
  const subject = await packet(stage);
  await load(stage, subject, { wins: stage.scaled(1_000_000) });
  const winners = await subject.stored();
  await stage.startQiang();
  await stage.redis.config(
    'SET',
    'slowlog-log-slower-than',
    SLOWLOG_FROM_US,
    'slowlog-max-len',
    SLOWLOG_LENGTH,
  );
  await stage.redis.slowlog('RESET');

  const loss = await afterLoss(stage, subject);
  const drift = await afterDrift(stage, subject);
  const slowCommands = await stage.redis.slowlog('GET', SLOWLOG_LENGTH);
  return {
    ...loss,
    requests: winners,
    rate: winners / loss.seconds,
    unit: 'reloaded',
    seconds: Math.max(loss.seconds, drift.seconds),
    peakMb: drift.peakMb,
    longestCommandMs: Math.max(SLOWLOG_FROM_US, ...slowCommands.map(([, , us]) => us)) / 1000,
    note: `${winners} winners: ${loss.seconds.toFixed(1)} s after a loss, ${drift.seconds.toFixed(1)} s after drift`,
  };
};
