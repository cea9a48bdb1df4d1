const { Command, InvalidArgumentError, Option } = require('commander');
const { otherBuild, ourBuild } = require('./builds');
const { plan } = require('./plan');
const { printReport } = require('./report');
const { labelOf, readResults, Results } = require('./results');
const { Rig } = require('./rig');
const { GROUPS, SCENARIOS } = require('./scenarios');
const { Stage } = require('./stage');

const numberFrom = (least, isValid) => (text) => {
  if (isValid(Number(text)) && Number(text) >= least) return Number(text);
  throw new InvalidArgumentError(
    `It must be a ${isValid === Number.isInteger ? 'whole ' : ''}number from ${least}.`,
  );
};

const catalogue = Object.entries(GROUPS).flatMap(([group, names]) => [
  `\n${group}:`,
  ...names.map((name) => `  ${name.padEnd(26)} ${SCENARIOS[name].about}`),
]);

const program = new Command('npm run bench --')
  .argument('[names...]', 'scenarios or groups', ['throughput'])
  .option('--rounds <n>', 'how often each runs (default: 3, and 1 for bulk)', numberFrom(1, Number.isInteger))
  .option('--against <commit>', "run on that commit's build too, and compare")
  .option('--seconds <n>', 'how long each rate is measured', numberFrom(1, Number.isInteger), 8)
  .option('--warm-up <n>', 'seconds of load before measuring', numberFrom(1, Number.isInteger), 5)
  .option('--connections <n>', 'open connections', numberFrom(1, Number.isInteger), 512)
  .option('--scale <x>', 'multiplies the fixed sizes', numberFrom(0.001, Number.isFinite), 1)
  .addOption(
    new Option('--topology <name>', 'one process, or an api and a worker')
      .choices(['all', 'split'])
      .default('all'),
  )
  .addOption(
    new Option('--mysql <kind>', 'one server, or two shards').choices(['single', 'vitess']).default('single'),
  )
  .option('--set <NAME=value...>', 'more settings for Qiang', [])
  .option('--profile', "write CPU profiles of Qiang's processes to .data/profiles")
  .option('--report <file>', 'run nothing, and print the tables of results saved in .data/bench')
  .addHelpText('after', catalogue.join('\n'));

/** A scenario that fails is reported with the rest, so that it does not cost the whole run. */
async function runScenario(rig, step, build) {
  const { run, isBaseline, topology = isBaseline ? 'baseline' : undefined } = SCENARIOS[step.name];
  const stage = new Stage(rig, { label: `${labelOf(step)}-${step.round}`, build, topology });
  try {
    await stage.open();
    const figures = await run(stage);
    if (figures.rate === 0) throw new Error(`Nothing was ${figures.unit}.`);
    return { ...figures, audit: await stage.audit() };
  } catch (error) {
    return { failure: `${error.stack}\n${stage.logs.slice(-2_000)}` };
  } finally {
    await stage.close();
  }
}

function report({ conditions, runs }) {
  console.log(`\n${conditions}`);
  printReport(runs);
  // A missed target depends on the machine. A wrong answer does not.
  if (!runs.every(({ audit }) => audit?.ok)) process.exitCode = 1;
}

function headline({ failure, audit, rate, unit }) {
  if (failure) return `FAILED: ${failure.split('\n', 1)[0]}`;
  if (!audit.ok) return 'AUDIT FAILED';
  return rate === undefined ? 'done' : `${Math.round(rate)} ${unit} a second`;
}

async function main(wanted, options) {
  if (options.report) return report(readResults(options.report));
  const unknown = wanted.find((name) => !Object.hasOwn(SCENARIOS, name) && !Object.hasOwn(GROUPS, name));
  if (unknown) program.error(`There is no scenario or group "${unknown}". See --help for the list.`);
  if (process.platform !== 'linux') program.error('The benchmark reads /proc, so it runs on Linux only.');

  const other =
    options.against && (await otherBuild(options.against).catch(({ message }) => program.error(message)));
  const steps = plan(wanted, { rounds: options.rounds, commit: other?.commit });
  const rig = await new Rig({ ...options, against: other?.commit }).start();
  const results = new Results(await rig.describe());
  console.error(`Results are saved to ${results.file} after each scenario.`);
  for (const [index, step] of steps.entries()) {
    const { round, name, commit } = step;
    console.error(
      `[${index + 1}/${steps.length}] round ${round}, ${labelOf(step)}: ${SCENARIOS[name].about}`,
    );
    const startedMs = performance.now();
    const result = await runScenario(rig, step, commit ? other : ourBuild);
    results.add({ ...step, ...result });
    console.error(`  ${headline(result)} (${Math.round((performance.now() - startedMs) / 1000)} s in all)`);
  }
  await rig.stop();
  report(results);
}

program
  .action(main)
  .parseAsync()
  .catch((error) => program.error(error.stack));
