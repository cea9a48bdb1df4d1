import type { INestApplicationContext } from '@nestjs/common';
import { Command, InvalidArgumentError } from 'commander';
import { open } from 'node:fs/promises';
import { DateTime } from 'luxon';
import {
  Currency,
  Database,
  idsOf,
  Outage,
  PROBLEMS,
  Refusal,
  refuse,
  type Result,
  type Settings,
  SetupError,
} from '../platform';
import { patiently } from '../providers';
import {
  type Findings,
  LostRecords,
  RecoveryService,
  ReinstatingService,
  type Stray,
  StraySettlingService,
  StraysRepository,
  StraysService,
  strayView,
} from '../recovery';
import { positiveInteger, userIdArgument } from './arguments';
import { logged, withApp } from './with-app';

type App = INestApplicationContext;

interface Options {
  since?: Date;
  events?: string;
  json?: true;
  all?: true;
  user?: string;
  sale?: string;
  quantity?: number;
  topUp?: true;
  force?: true;
}

const SINCE = [
  '--since <time>',
  'from when commits are lost, such as 2027-01-31T09:00:00Z',
  pastTime,
] as const;
const EVENTS = [
  '--events <file>',
  'the events that your application received, as JSON, one on each line',
] as const;
const LOST_ORDERS =
  'These were free, or paid from a wallet or to you, and are now missing or unpaid. Unless you put them right, their units are sold again:';

/** `qiang recover`. It has the settings of `qiang serve`, and needs no server running. */
export function recoverCommand(settingsOf: () => Settings): Command {
  const recover = new Command('recover').description(
    'put the books right after MySQL was restored, and resume',
  );
  const inApp = <T>(work: (app: App) => Promise<T>) =>
    withApp(settingsOf(), work).catch((error: unknown) => {
      throw error instanceof Outage ? new SetupError(`${error.message}. It is safe to try again.`) : error;
    });
  const onStrays = (name: string, description: string) =>
    recover
      .command(name)
      .description(description)
      .argument('[ids...]', 'of strays')
      .option('--all', 'every open one');

  recover
    .command('list', { isDefault: true })
    .description("search the providers' books, and list each payment and payout that Qiang's lack")
    .option(...SINCE)
    .option(...EVENTS)
    .option('--json', 'print JSON')
    .action(async ({ since, events, json }: Options) => {
      const records = await recordsIn(events);
      const found = await inApp((app) => app.get(RecoveryService).examine(since, records));
      const shown = { ...found, strays: found.strays.map(strayView) };
      console.log(
        json ? JSON.stringify(shown, null, 2) : describe(found, new Currency(settingsOf().currency)),
      );
    });

  recover
    .command('declare')
    .description('say that MySQL was restored, which puts sales and payouts on hold')
    .option(...SINCE)
    .action(async (options: Options) => {
      const state = await inApp((app) =>
        log(app, 'declare', options, () => app.get(RecoveryService).declare(options.since)),
      );
      console.log(
        `${holdIn(state)}\nIf you restored to an earlier time, declare it again with --since. Next, run \`qiang recover\`.`,
      );
    });

  onStrays('reinstate', 'put the orders, top-ups or payouts of strays back into the books')
    .option(...EVENTS)
    .option('--user <id>', 'whose it is, for one stray', userIdArgument)
    .option('--sale <id>', 'of its order')
    .option('--quantity <units>', 'of its order, if the amount does not say', positiveInteger)
    .option('--top-up', 'it was a top-up')
    .action(async (ids: string[], options: Options) => {
      const { user: userId, sale: saleId, quantity, topUp } = options;
      if (userId ? ids.length !== 1 || (saleId && topUp) : (saleId ?? quantity ?? topUp))
        throw new SetupError(
          '--user is for one stray, and comes with either --sale or --top-up if that is a payment.',
        );
      const records = await recordsIn(options.events);
      await inApp((app) =>
        decideEach(app, 'reinstate', ids, options, async (stray) =>
          userId && stray.kind === 'payment' && !saleId && !topUp
            ? refuse('invalid_state', 'Give --sale, or --top-up.')
            : app
                .get(ReinstatingService)
                .reinstate(stray, userId ? { userId, saleId, quantity } : records.of(stray.number)),
        ),
      );
    });

  onStrays('refund', 'pay strays back to their buyers').action((ids: string[], options: Options) =>
    inApp((app) =>
      decideEach(app, 'refund', ids, options, (stray) => app.get(StraySettlingService).refund(stray)),
    ),
  );

  onStrays(
    'dismiss',
    "close strays that are not this deployment's, or that you have settled yourself",
  ).action((ids: string[], options: Options) =>
    inApp((app) => decideEach(app, 'dismiss', ids, options, ({ id }) => app.get(StraysService).dismiss(id))),
  );

  recover
    .command('resume')
    .description('end the hold')
    .option('--force', 'though strays are open, or a statement is not ready')
    .action(async (options: Options) => {
      const refusal = await inApp((app) =>
        log(app, 'resume', options, () => app.get(RecoveryService).resume(options.force ?? false)),
      );
      if (refusal) throw new SetupError(explain(refusal));
      console.log('The hold has ended. Sales and payouts go on.');
    });

  return recover;
}

const log = <T>(app: App, step: string, params: object, change: () => Promise<T>) =>
  logged(app, { route: 'qiang recover', params: { step, ...params }, body: null }, change);

/** One that is refused does not stop the others, and makes the command exit with 1. */
async function decideEach(
  app: App,
  step: string,
  ids: string[],
  options: Options,
  decide: (stray: Stray) => Promise<Result<Stray>>,
) {
  if (ids.length > 0 === Boolean(options.all))
    throw new SetupError('Name the strays by their ids, or give --all.');
  const unsettled = options.all
    ? await app.get(Database).session((sql) => app.get(StraysRepository).unsettled(sql))
    : [];
  for (const id of [...ids, ...idsOf(unsettled.filter(({ status }) => status === 'open'))]) {
    const stray = await app.get(StraysService).read(id);
    const result = stray
      ? await log(app, step, { ...options, id }, () => patiently(() => decide(stray)))
      : refuse('not_found', 'No stray has this id.');
    if (result instanceof Refusal || result.status === 'open') process.exitCode = 1;
    console.log(`${id}  ${result instanceof Refusal ? `refused: ${explain(result)}` : statusOf(result)}`);
  }
}

async function recordsIn(path: string | undefined): Promise<LostRecords> {
  const records = new LostRecords();
  if (!path) return records;
  let lineNumber = 0;
  try {
    for await (const line of (await open(path)).readLines())
      if (++lineNumber && line.trim()) records.add(line, lineNumber);
  } catch (error) {
    throw error instanceof SetupError
      ? error
      : new SetupError(`Cannot read ${path}: ${(error as Error).message}`);
  }
  return records;
}

function pastTime(text: string): Date {
  const time = DateTime.fromISO(text, { zone: 'UTC' });
  if (!time.isValid || +time > Date.now())
    throw new InvalidArgumentError('It must be a past time in ISO 8601.');
  return time.toJSDate();
}

const explain = ({ code, fields }: Refusal) => fields.detail ?? `${PROBLEMS[code][1]}.`;
const statusOf = ({ status, reason }: Stray) =>
  reason ? `${status}, after its refund failed: ${reason}` : status;

const holdIn = ({ heldSince, lostAfter }: Pick<Findings, 'heldSince' | 'lostAfter'>) =>
  heldSince
    ? `Sales and payouts are on hold since ${heldSince.toISOString()}. Commits after ${lostAfter?.toISOString()} may be lost.`
    : 'Nothing is on hold.';

function describe(findings: Findings, currency: Currency): string {
  const { heldSince, since, strays, lostOrders, unfinished } = findings;
  const money = (amount: number) => `${currency.toMajorUnits(amount)} ${currency.code}`;
  const lines = strays.map((stray) => {
    const { id, kind, provider, reference, amount, lostId } = strayView(stray);
    const refunded = stray.refundedAmount > 0 ? ` (${money(stray.refundedAmount)} refunded)` : '';
    return [id, kind, provider, reference, money(amount) + refunded, `for ${lostId}`, statusOf(stray)].join(
      '  ',
    );
  });
  return [
    holdIn(findings),
    `Searched the providers' books from ${since.toISOString()}. Strays: ${strays.length}.`,
    ...lines,
    ...(lostOrders.length > 0 ? [LOST_ORDERS] : []),
    ...lostOrders.map(
      ({ id, saleId, quantity }) => `${id}  order  of the sale ${saleId}  units: ${quantity}`,
    ),
    ...unfinished.map(
      ({ provider, searchedUntil }) =>
        `The statements of ${provider} reach only to ${searchedUntil.toISOString()}. A day's comes by noon of the next, China time: search again then.`,
    ),
    ...(strays.length > 0 ? ['Next, run `qiang recover reinstate`, `refund` or `dismiss`.'] : []),
    ...(heldSince ? ['`qiang recover resume` ends the hold.'] : []),
  ].join('\n');
}
