import { accessSync, constants, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError } from '../../platform';
import type { NewRehearsalView } from '../../rehearsals';
import { checkBooks } from './books';
import { Deployment, type Sent } from './deployment';
import { diagnose } from './diagnosis';
import type { Findings } from './findings';
import { pageOf } from './page/page';
import type { Plan } from './plan';
import { Rush } from './rush';
import { printPlan, printVerdict, say, showProgress } from './terminal';
import { EXIT_CODES, verdictOf } from './verdict';

/** G5's deadline. */
const EXPIRY_MARGIN_MS = 15_000;
const POLL_MS = 500;
/** Under `npx` one Ctrl-C comes twice: from the terminal, and passed on by npm. */
const ECHO_MS = 1_000;
const INTERRUPTED = 130;

/** Runs a rehearsal from its beginning to its page, and returns the exit code. */
export async function rehearse(plan: Plan, adminToken: string): Promise<number> {
  requireWritableFolder();
  const deployment = new Deployment(plan.url, adminToken);
  const rehearsal = await deployment.begin(plan);
  const rush = new Rush(plan, rehearsal);
  const interruption = new AbortController();
  // A later signal ends the process, and the rehearsal is removed at its expiry.
  const interrupt = () => {
    setTimeout(() => process.off('SIGINT', interrupt).off('SIGTERM', interrupt), ECHO_MS).unref();
    interruption.abort();
    rush.cutOff();
  };
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);

  let findings: Omit<Findings, 'isRemoved'> | undefined;
  let isRemoved: boolean;
  try {
    printPlan(plan);
    await rush.run().finally(showProgress(plan, rush));
    if (!interruption.signal.aborted)
      findings = await examine(plan, deployment, rehearsal, rush, interruption.signal);
  } finally {
    isRemoved = await deployment.end(rehearsal.id);
    deployment.close();
    say(
      isRemoved
        ? 'The rehearsal is removed.'
        : `The rehearsal stays hidden, and the workers remove it soon after ${rehearsal.expiresAt} at the latest.`,
    );
  }
  return findings && !interruption.signal.aborted ? report({ ...findings, isRemoved }) : INTERRUPTED;
}

function requireWritableFolder(): void {
  try {
    accessSync('.', constants.W_OK);
  } catch {
    throw new SetupError(`The page is written to the current folder, and ${resolve()} cannot be written to.`);
  }
}

/** A deployment that has stopped answering still gets its page, which says what could not be read. */
async function examine(
  plan: Plan,
  deployment: Deployment,
  { id, settings }: Sent<NewRehearsalView>,
  { timeline, testimonies, startsAtMs, counts }: Rush,
  signal: AbortSignal,
): Promise<Omit<Findings, 'isRemoved'>> {
  const orFailure = (error: unknown) =>
    error instanceof SetupError ? error : Promise.reject(error as Error);
  const readBooks = async () => {
    say('Waiting for the abandoned orders to expire, and checking the books…');
    const untilMs = performance.now() + plan.payWithin * 1_000 + EXPIRY_MARGIN_MS;
    while (!signal.aborted && performance.now() < untilMs && (await deployment.find(id)).stock.reserved > 0)
      await sleep(POLL_MS);
    const [orders, brokenRules] = [await deployment.ordersOf(id), await deployment.audit(id)];
    // Had its removal begun meanwhile, they would be half of the books.
    await deployment.find(id);
    return { id, stock: plan.stock, orders, brokenRules };
  };
  const books = await readBooks().catch(orFailure);
  const vitals = await deployment.vitalsOf(id).catch(orFailure);
  const samples = (vitals instanceof Error ? [] : vitals).map(({ at, ...sample }) => ({
    ...sample,
    atMs: Date.parse(at) - startsAtMs,
  }));
  return {
    ...{ plan, settings, timeline, testimonies, samples, startedAt: new Date(startsAtMs) },
    ...diagnose(timeline, samples, counts.ordered / Math.min(plan.stock, plan.crowd)),
    sharesMachine: samples.some(({ host }) => host === hostname()),
    ...(books instanceof Error
      ? { orders: [], checks: [], unreadBecause: books.message }
      : { orders: books.orders, checks: checkBooks(books, testimonies) }),
  };
}

function report(findings: Findings): number {
  const verdict = verdictOf(findings);
  const path = resolve(
    `rehearsal-${findings.startedAt.toISOString().slice(0, 19).replace(/[T:]/g, '-')}.html`,
  );
  printVerdict(findings, verdict);
  writeFileSync(path, pageOf(findings, verdict));
  console.log(`  The whole story: ${path}\n`);
  return EXIT_CODES[verdict.kind];
}
