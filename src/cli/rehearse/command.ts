import { Command, InvalidArgumentError, Option } from 'commander';
import { type Shape, SHAPES } from '../../crowd';
import { loadSettings, present } from '../../platform';
import { type Flags, planOf } from './plan';
import { rehearse } from './rehearse';

const LOOPBACK = ['127.0.0.1', 'localhost', '[::1]'];

const upTo = (max: number) => (text: string) => {
  if (/^[1-9]\d{0,8}$/.test(text) && Number(text) <= max) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from 1 to ${max}.`);
};

function address(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !['http:', 'https:'].includes(url.protocol))
    throw new InvalidArgumentError('It must be an address such as https://qiang.example.com.');
  // The page shows the address, and may be passed on.
  return new URL(url.origin + url.pathname);
}

/** `envOrDev` gives the settings of a `qiang dev` in this folder, whose token is sent to no other machine. */
export function rehearseCommand(envOrDev: () => NodeJS.ProcessEnv): Command {
  const shape = new Option('--shape <shape>', 'how they arrive').choices(Object.keys(SHAPES));
  return new Command('rehearse')
    .description(
      'send a crowd to a hidden sale, check the books, and write a page about what held and what did not',
    )
    .argument('<url>', 'of a deployment with REHEARSALS=on, as its users reach it', address)
    .option('--crowd <people>', 'how many come', upTo(200_000), 10_000)
    .option('--seconds <seconds>', 'within how long they arrive', upTo(600), 10)
    .addOption(shape.default('wave' satisfies Shape))
    .option('--stock <units>', 'one a person (default: a tenth of the crowd)', upTo(200_000))
    .option(
      '--rate <people>',
      'whom the waiting room calls in a second (default: a fifth of the stock)',
      upTo(100_000),
    )
    .option('--no-room', 'have no waiting room, so that everyone rushes at the stock')
    .option('--pay-within <seconds>', 'after which an unpaid order expires', upTo(300), 10)
    .option('--connections <count>', 'the most requests under way at once', upTo(20_000), 1_000)
    .addHelpText(
      'after',
      '\nIt exits with 0 if the deployment held, 2 if it met a bottleneck, and 1 if anything is wrong.',
    )
    .action(async (url: URL, flags: Flags) => {
      const env = LOOPBACK.includes(url.hostname) ? envOrDev() : process.env;
      const [token] = loadSettings(env, ['adminToken']).adminToken;
      process.exitCode = await rehearse(planOf(url, flags), present(token));
    });
}
