// Stores the wins that job-api.js admits. It is a process of its own, so that the rush does not starve it.
const { Worker } = require('bullmq');
const { Redis } = require('ioredis');
const { POOL_SIZE, storeClaim } = require('./store');

const worker = new Worker('wins', ({ data }) => storeClaim(data.packetId, data.userId), {
  connection: new Redis(process.env.REDIS_URL, { maxRetriesPerRequest: null }),
  concurrency: POOL_SIZE,
});

void worker.waitUntilReady().then(() => console.log('ready '));
