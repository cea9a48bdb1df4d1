// Preloaded into the tests' Qiang processes. Half of an idle worker's CPU goes to each cron job working out when it runs
// next, so jobs that have one schedule share the answer.
const { createRequire } = require('node:module');

const { CronTime } = createRequire(require.resolve('@nestjs/schedule'))('cron');

const nextRuns = new Map();
CronTime.prototype.getTimeout = function () {
  const nowMs = Date.now();
  if ((nextRuns.get(this.source) ?? 0) <= nowMs) nextRuns.set(this.source, this.sendAt().toMillis());
  return nextRuns.get(this.source) - nowMs;
};
