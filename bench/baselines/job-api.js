// The usual design: Lua admits the user, who is told so at once, and a job stores each win later.
const { Queue } = require('bullmq');
const { Redis } = require('ioredis');
const { serve } = require('./serve');

const redis = new Redis(process.env.REDIS_URL, { enableAutoPipelining: true });
const queue = new Queue('wins', { connection: new Redis(process.env.REDIS_URL) });

redis.defineCommand('admit', {
  numberOfKeys: 2,
  lua: `
    if redis.call('SISMEMBER', KEYS[2], ARGV[1]) == 1 then return 'limit_reached' end
    if tonumber(redis.call('GET', KEYS[1])) == 0 then return 'sold_out' end
    redis.call('DECR', KEYS[1])
    redis.call('SADD', KEYS[2], ARGV[1])`,
});

void serve({
  '/v1/packets/:id/claims': async (userId, packetId, reply) => {
    const code = await redis.admit(`shares:${packetId}`, `winners:${packetId}`, userId);
    if (!code) await queue.add('claim', { packetId, userId }, { removeOnComplete: true });
    reply.code(code ? 409 : 202);
    return code ? { code } : { packetId, userId, status: 'pending' };
  },
});
