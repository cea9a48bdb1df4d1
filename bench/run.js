const { Command, InvalidArgumentError, Option } = require('commander');
const { printReport } = require('./report');
const { Rig } = require('./rig');
const { GROUPS, SCENARIOS, select } = require('./scenarios');
const { Stage } = require('./stage');

const numberFrom = (least, isValid) => (text) => {
  if (isValid(Number(text)) && Number(text) >= least) return Number(text);
  throw new InvalidArgumentError(
    `It must be a ${isValid === Number.isInteger ? 'whole ' : ''}number from ${least}.`,
  );
};

const catalogue = Object.entries(GROUPS).flatMap(([group, names]) => [
  `\n${group}:`,
  ...names.map((name) => `  ${name.padEnd(20)} ${SCENARIOS[name].about}`),
]);

const program = new Command('npm run bench --')
  .argument('[names...]', 'scenarios or groups', ['throughput'])
  .option('--seconds <n>', 'how long each rate is measured', numberFrom(1, Number.isInteger), 8)
  .option('--warm-up <n>', 'seconds of load before measuring', numberFrom(1, Number.isInteger), 5)
  .option('--connections <n>', 'open connections', numberFrom(1, Number.isInteger), 512)
  .option('--scale <x>', 'multiplies the fixed sizes', numberFrom(0.001, Number.isFinite), 1)
  .addOption(
    new Option('--topology <name>', 'one process, or an api and a worker')
      .choices(['all', 'split'])
      .default('all'),
  )
  .option('--set <NAME=value...>', 'more settings for Qiang', [])
  .option('--profile', "write CPU profiles of Qiang's processes to .data/profiles")
  .addHelpText('after', catalogue.join('\n'));

/** A scenario that fails is reported with the rest, so that it does not cost the whole run. */
async function runScenario(rig, name, earlier) {
  const stage = new Stage(rig, name);
  try {
    await stage.open();
    const figures = await SCENARIOS[name].run(stage, earlier);
    return { ...figures, audit: await stage.audit() };
  } catch (error) {
    return { failure: `${error.stack}\n${stage.logs.slice(-2_000)}` };
  } finally {
    await stage.close();
  }
}

async function main(wanted, options) {
  const unknown = wanted.find((name) => !Object.hasOwn(SCENARIOS, name) && !Object.hasOwn(GROUPS, name));
  if (unknown) program.error(`There is no scenario or group "${unknown}". See --help for the list.`);
  if (process.platform !== 'linux') program.error('The benchmark reads /proc, so it runs on Linux only.');

  const names = select(wanted);
  const rig = await new Rig(options).start();
  console.log(`${await rig.describe()}\n`);
  const results = {};
  for (const [index, name] of names.entries()) {
    console.error(`[${index + 1}/${names.length}] ${name}: ${SCENARIOS[name].about}`);
    results[name] = await runScenario(rig, name, results);
  }
  await rig.stop();

  printReport(results);
  // A missed target depends on the machine. A wrong answer does not.
  if (!Object.values(results).every(({ audit }) => audit?.ok)) process.exitCode = 1;
}

program
  .action(main)
  .parseAsync()
  .catch((error) => program.error(error.stack));
