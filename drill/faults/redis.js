const { rm } = require('node:fs/promises');
const { join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { Redis } = require('ioredis');

const CUT_FREEZE_MS = 100;
const CUT_GAP_MS = 250;

const replicaOf = (group, master) => group.nodes.find((node) => node !== master);

/** Master and replica both die, and come back empty. */
async function kill({ redis: group }, { lengthMs }) {
  const master = await group.master();
  await Promise.all(group.nodes.map((node) => node.kill()));
  await Promise.all(group.nodes.map(({ directory }) => rm(join(directory, 'dump.rdb'), { force: true })));
  await sleep(lengthMs);
  await master.start();
  await replicaOf(group, master).start();
  await group.master();
}

async function flush({ redis: group }) {
  await (await group.master()).command('FLUSHALL');
}

/** The master is back before the sentinels miss it, so the replica follows it into the past. */
async function rollBack({ redis: group }, { lengthMs }) {
  const master = await group.master();
  await master.command('SAVE');
  await sleep(lengthMs);
  await master.kill();
  await master.start();
  return `by ${lengthMs} ms`;
}

async function fill({ redis: group }, { lengthMs }) {
  const master = await group.master();
  await master.command('CONFIG', 'RESETSTAT');
  await master.command('CONFIG', 'SET', 'maxmemory', 1);
  await sleep(lengthMs);
  await master.command('CONFIG', 'SET', 'maxmemory', 0);
  const errors = await master.command('INFO', 'errorstats');
  return `${/errorstat_OOM:count=(\d+)/.exec(errors)?.[1] ?? 0} commands refused`;
}

/** The replica is cut off first, so the sentinels promote a server that lacks acknowledged writes. */
async function failOver({ redis: group }, { lengthMs }) {
  await group.healthy();
  const master = await group.master();
  const replica = replicaOf(group, master);
  await replica.command('CONFIG', 'SET', 'masterauth', 'wrong');
  await replica.command('CLIENT', 'KILL', 'TYPE', 'master');
  await sleep(lengthMs / 2);
  const lostBytes = (await offsetOf(master)) - (await offsetOf(replica));
  await master.kill();
  await replica.command('CONFIG', 'SET', 'masterauth', group.password);
  await group.master();
  // The sentinels would demote it too, but only some ten seconds later.
  await master.start();
  await master.command('REPLICAOF', '127.0.0.1', replica.port);
  await master.command('CONFIG', 'REWRITE');
  return `${lostBytes} bytes lost`;
}

async function offsetOf(node) {
  return Number(/master_repl_offset:(\d+)/.exec(await node.command('INFO', 'replication'))[1]);
}

/**
 * While Redis is frozen its clients' commands queue up, with an order to drop those clients last. Thawed,
 * it runs them all in one turn of its event loop, before it has written any reply.
 */
async function cut({ redis: group }, { lengthMs }) {
  const master = await group.master();
  const operator = new Redis(master.url, { retryStrategy: () => null });
  let lost = 0;
  for (let elapsedMs = 0; elapsedMs < lengthMs; elapsedMs += CUT_FREEZE_MS + CUT_GAP_MS) {
    await operator.ping();
    master.freeze();
    await sleep(CUT_FREEZE_MS);
    const dropping = operator.multi().client('LIST').client('KILL', 'TYPE', 'normal').exec();
    await sleep(1);
    master.thaw();
    const [[, clients]] = await dropping;
    lost += clients.split('\n').filter((line) => / obl=[1-9]/.test(line) && !/ flags=[Sx]/.test(line)).length;
    await sleep(CUT_GAP_MS);
  }
  operator.disconnect();
  return `${lost} connections lost replies`;
}

module.exports = { cut, failOver, fill, flush, kill, rollBack };
