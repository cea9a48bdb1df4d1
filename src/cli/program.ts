import { Command, InvalidArgumentError, Option } from 'commander';
import cluster from 'node:cluster';
import { existsSync, readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { signToken } from '../access';
import { applyMigrations, loadSettings, type Role, ROLES, SEQUENCE_VSCHEMA, vschemaOf } from '../platform';
import { NAMED_KINDS } from '../reconciliation';
import type { Noted } from '../verifier';
import { positiveInteger, userIdArgument } from './arguments';
import { printAudit } from './audit';
import { dev } from './dev';
import { printDiagnosis } from './doctor';
import { importSales } from './import';
import { prepareShards } from './prepare-shards';
import { Primary } from './primary';
import { rehearseCommand } from './rehearse/command';
import { recoverCommand } from './recover';
import { serve } from './serve';
import { stopOnSignal } from './signals';
import { printVerdict } from './verify';
import { withDatabase } from './with-database';

const DEV_SETTINGS_FILE = '.data/dev.env';
const MAX_PROCESSES = 256;

/** Beside a `qiang dev`, commands use its settings unless the environment has its own. */
function envOrDev(variable: string): NodeJS.ProcessEnv {
  if (process.env[variable] || !existsSync(DEV_SETTINGS_FILE)) return process.env;
  // The file wins, so that its database is never paired with another deployment's Redis.
  return { ...process.env, ...parseEnv(readFileSync(DEV_SETTINGS_FILE, 'utf8')) };
}

function processCount(text: string): number {
  const count = positiveInteger(text);
  if (count > MAX_PROCESSES) throw new InvalidArgumentError(`It must be at most ${MAX_PROCESSES}.`);
  return count;
}

export const program = new Command('qiang').description('Flash sales and red packets.');

program
  .command('dev')
  .description('serve on a private MySQL and Redis, with data and generated secrets in .data/')
  .action(dev);

program
  .command('serve')
  .description('serve with the settings in the environment')
  .addOption(new Option('--role <role>', 'what this process does').choices(ROLES).default('all'))
  .option('--processes <count>', 'how many processes share the port', processCount, 1)
  .action(async ({ role, processes }: { role: Role; processes: number }) => {
    const settings = loadSettings(process.env);
    if (processes === 1 || cluster.isWorker) return stopOnSignal(await serve(settings, { role }));
    const primary = new Primary(settings);
    stopOnSignal(primary);
    await primary.start(processes, role);
  });

program
  .command('migrate')
  .description('bring the database at MYSQL_URL up to date')
  .option('--ignore-connections', 'go ahead though another client keeps using the database')
  .action(async (options: { ignoreConnections?: true }) => {
    const applied = await applyMigrations(loadSettings(process.env, ['mysqlUrl']), options);
    console.log(applied.length > 0 ? `Applied ${applied.join(', ')}.` : 'The database is up to date.');
  });

program
  .command('doctor')
  .description('try the settings of `qiang serve`, say what to mend, and exit with 1 if anything has failed')
  .action(async () => {
    if (!(await printDiagnosis(loadSettings(envOrDev('MYSQL_URL'))))) process.exitCode = 1;
  });

program
  .command('vschema')
  .description('print the VSchema that Qiang needs on Vitess')
  .option('--keyspace <name>', 'the sharded keyspace', 'qiang')
  .option('--sequence', 'print that of the keyspace <name>_sequence instead')
  .action(({ keyspace, sequence }: { keyspace: string; sequence?: true }) =>
    console.log(JSON.stringify(sequence ? SEQUENCE_VSCHEMA : vschemaOf(keyspace), null, 2)),
  );

program
  .command('prepare-shards')
  .description('make the one MySQL at MYSQL_URL ready to be copied to Vitess')
  .action(async () => {
    const changed = await withDatabase(loadSettings(process.env, ['mysqlUrl']), prepareShards);
    console.log(`Changed ${changed} rows.`);
  });

program
  .command('token')
  .description("print a user's token, signed with JWT_SECRET")
  .argument('<userId>', 'whose token it is', userIdArgument)
  .option('--groups <groups...>', 'the groups that the user is in')
  .option('--ttl <seconds>', 'how long it is valid', positiveInteger, 86_400)
  .action((userId: string, { groups, ttl }: { groups?: string[]; ttl: number }) => {
    const settings = loadSettings(envOrDev('JWT_SECRET'), [
      'jwtSecret',
      'jwtIssuer',
      'jwtAudience',
      'jwtGroupsClaim',
    ]);
    console.log(signToken(settings, userId, { groups, ttlSeconds: ttl }));
  });

const auditCommand = program
  .command('audit')
  .description('recompute stock and money from the rows, and exit with 1 if anything is wrong')
  .option('--everyday', 'check only what is live, or has changed since it was last found clean')
  .option('--progress', 'say how far it has got, on stderr; the default on a terminal')
  .action(async ({ everyday, progress, ...subjects }: Partial<Record<string, string>>) => {
    const settings = loadSettings(envOrDev('MYSQL_URL'), ['mysqlUrl']);
    const ids = Object.fromEntries(Object.entries(subjects).map(([kind, id]) => [`${kind}Id`, id]));
    const query = { ...ids, scope: everyday ? 'everyday' : 'full' } as const;
    const showsProgress = Boolean(progress ?? process.stderr.isTTY);
    const isClean = await withDatabase(settings, (database) => printAudit(database, query, showsProgress));
    if (!isClean) process.exitCode = 1;
  });
for (const { kind } of NAMED_KINDS) auditCommand.option(`--${kind} <id>`, `check only this ${kind}`);

program.addCommand(recoverCommand(() => loadSettings(envOrDev('MYSQL_URL'))));

program
  .command('verify')
  .description("recompute a raffle's draw from its public routes, and exit with 1 if it is wrong")
  .argument('<url>', "the sale's address, such as https://shop.example/v1/sales/<id>")
  .option('--commitment <hash>', 'as you saw it before the close')
  .option('--chain <hash>', 'of the drand chain that you saw before the close, or none')
  .option('--list-hash <hash>', 'as you saw it before the beacon came')
  .option('--round <number>', 'the drand round that was shown with it', positiveInteger)
  .option('--ticket <id>', 'a ticket that must be in the list')
  .action(async (url: string, noted: Noted) => {
    if (!(await printVerdict(url, noted))) process.exitCode = 1;
  });

program.addCommand(rehearseCommand(() => envOrDev('ADMIN_TOKEN')));

program
  .command('import')
  .description('create sales and their releases from a CSV or .xlsx file, with the settings of `qiang serve`')
  .argument('<file>', 'the sheet')
  .option('--dry-run', 'check it and show what it would create')
  .option('--edit', 'edit the sales whose rows have changed')
  .option('--yes', 'do not ask before importing a sheet that has warnings')
  .option('--time-zone <zone>', 'of times that have no offset, such as Asia/Shanghai')
  .option('--date-order <order>', 'dmy, mdy or ymd, if no date in the file shows it')
  .option('--encoding <name>', 'such as gbk', 'utf-8')
  .option('--allow-free', 'take a price of 0')
  .option('--promotion <title>', 'make the sales one promotion')
  .option('--per-user-limit <units>', 'over the whole promotion')
  .action((file: string, options: object) => importSales(loadSettings(envOrDev('MYSQL_URL')), file, options));
