// Preloaded into a Qiang process, so that a test can run its cron jobs now instead of waiting for their next tick.
// A shorter tick would do too, but one costs about 80 ms of CPU whether or not anybody waits for it.
const { createRequire } = require('node:module');

const { CronJob } = createRequire(require.resolve('@nestjs/schedule'))('cron');

/** A rarer job is left alone, because a test that passed by it would hide a wait that users have. */
const MAX_PERIOD_MS = 10_000;

const jobs = [];
const { from } = CronJob;
CronJob.from = (options) => {
  const job = from(options);
  const [next, nextButOne] = job.nextDates(2);
  if (nextButOne - next <= MAX_PERIOD_MS) jobs.push(job);
  return job;
};

// A process that is not yet listening for this signal ignores it.
process.on('SIGURG', () => {
  for (const job of jobs) if (job.isActive) void job.fireOnTick();
});
