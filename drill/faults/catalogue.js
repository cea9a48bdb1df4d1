const { setTimeout: sleep } = require('node:timers/promises');
const { holdRow } = require('./held-row');
const { killMidDraw } = require('./mid-draw');
const redis = require('./redis');
const { VITESS_FAULTS } = require('./vitess');

const HEALTH_CHECK_MS = 1_000;

const kill =
  (group) =>
  async (stage, { target, lengthMs }) => {
    await stage.takeDown(stage[group][target]);
    await sleep(lengthMs);
    await stage.bringUp(stage[group][target]);
  };

const freeze =
  (group) =>
  async (stage, { target, lengthMs }) => {
    stage[group][target].freeze();
    await sleep(lengthMs);
    stage[group][target].thaw();
    return `${lengthMs} ms`;
  };

async function killMysql(stage, { lengthMs }) {
  await stage.takeDown(stage.mysql);
  await sleep(lengthMs);
  await stage.bringUp(stage.mysql);
}

async function cutMysql({ proxy }, { lengthMs }) {
  await proxy.setCutting(true);
  await sleep(lengthMs);
  return `${await proxy.setCutting(false)} replies lost`;
}

/** Only the first API process is behind the link. The note is what both then say of Redis. */
async function cutOffFromRedis(stage, { lengthMs }) {
  await stage.redisLink.setCut(true);
  await sleep(lengthMs - HEALTH_CHECK_MS);
  const asking = Promise.all(stage.apis.map((api) => stage.healthOf(api)));
  const [health] = await Promise.all([asking, sleep(HEALTH_CHECK_MS)]);
  await stage.redisLink.setCut(false);
  return `${lengthMs} ms, Redis ${health.map(({ redis }) => redis ?? 'unknown').join(' and ')}`;
}

/** A name starts with its component. A fault resolves when it has ended, perhaps with a note on what it did. */
const FAULTS = {
  'api-kill': kill('apis'),
  'api-freeze': freeze('apis'),
  'api-cutoff': cutOffFromRedis,
  'worker-kill': kill('workers'),
  'worker-freeze': freeze('workers'),
  'worker-mid-draw': killMidDraw,
  'redis-kill': redis.kill,
  'redis-flush': redis.flush,
  'redis-rollback': redis.rollBack,
  'redis-full': redis.fill,
  'redis-failover': redis.failOver,
  'redis-cut': redis.cut,
  'mysql-kill': killMysql,
  'mysql-cut': cutMysql,
  'sale-hold': holdRow('sales'),
  'packet-hold': holdRow('packets'),
  'wallet-hold': holdRow('wallets'),
};

/** By the value of `--mysql`. */
const faultsOn = (mysql) => (mysql === 'vitess' ? { ...FAULTS, ...VITESS_FAULTS } : FAULTS);

module.exports = { faultsOn };
