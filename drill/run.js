const { randomInt } = require('node:crypto');
const { mkdirSync, renameSync, writeFileSync } = require('node:fs');
const { resolve } = require('node:path');
const { inspect } = require('node:util');
const { Command, InvalidArgumentError, Option } = require('commander');
const { TemporaryDirectory } = require('../test/servers');
const { Drill } = require('./drill');
const { faultsOn } = require('./faults/catalogue');
const { LEAST_PERCENT } = require('./fit');
const { History } = require('./history');
const report = require('./report');
const { MYSQL_KINDS, Stage } = require('./stage');

const wholeNumber = (least, most) => (text) => {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
};

const program = new Command('npm run drill --')
  .option(
    '--seed <n>',
    'decides the faults, their order and their lengths (default: random)',
    wholeNumber(0, 2 ** 32),
  )
  .option('--faults <n>', 'how many faults to inject (default: one of each kind)', wholeNumber(1, 2_000))
  .option(
    '--requests <n>',
    'go on, with more faults, until this many are answered',
    wholeNumber(0, 20_000_000),
    0,
  )
  .option(
    '--load <percent>',
    'how much of the load to send (default: what the machine can carry)',
    wholeNumber(LEAST_PERCENT, 100),
  )
  .option('--overlap <n>', 'the most faults in one round', wholeNumber(1, 12), 4)
  .option(
    '--minutes <n>',
    'stop the faults after this long, give the verdict, and fail',
    wholeNumber(1, 1_440),
  )
  .addOption(
    new Option('--mysql <kind>', 'one server, a primary whose replica takes over, or two shards')
      .choices(Object.keys(MYSQL_KINDS))
      .default('single'),
  )
  .addOption(new Option('--only <kinds...>', 'inject only these').choices(Object.keys(faultsOn('vitess'))));

async function play(stage, history, options) {
  await stage.start();
  report.step('Started MySQL, a Sentinel group, two API processes and two workers');
  const drill = new Drill(stage, history, options);
  const verdicts = await drill.run();
  report.verdict(drill, verdicts);
  return verdicts.every(({ violations }) => violations === 0) && drill.isComplete;
}

function isPassed(stage, history, options) {
  // A visitor whom nobody awaits yet may fail too, and more of them while the stage is being stopped.
  const strayError = new Promise((_, reject) => process.on('uncaughtException', reject));
  return Promise.race([play(stage, history, options), strayError]).catch((error) => {
    writeFileSync(stage.directory.join('error.log'), inspect(error));
    report.breakdown(error, history);
    return false;
  });
}

async function main({ seed = randomInt(2 ** 32), ...options }) {
  const kinds = Object.keys(faultsOn(options.mysql));
  const unfit = options.only?.find((kind) => !kinds.includes(kind));
  if (unfit) program.error(`The fault ${unfit} needs --mysql vitess.`);
  options.faults ??= kinds.length;
  console.log(`Seed ${seed}`);
  // Not in the system's temporary directory, which may be in memory.
  mkdirSync('.data', { recursive: true, mode: 0o700 });
  const directory = new TemporaryDirectory(resolve('.data'));
  const history = new History(directory.join('history.ndjson'));
  const stage = new Stage(directory, history, options);
  const passed = await isPassed(stage, history, { seed, ...options });
  await stage.stop();

  const evidence = `.data/failed-drill-${Date.now()}`;
  if (!passed) renameSync(directory.path, evidence);
  await directory.remove();
  console.log();
  report.step(
    passed
      ? `Passed with seed ${seed}.`
      : `FAILED with seed ${seed}. The history, logs and data are in ${evidence}.`,
  );
  // After an error, clients may still be repeating their requests.
  process.exit(passed ? 0 : 1);
}

program
  .action(main)
  .parseAsync()
  .catch((error) => program.error(error.stack));
