import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError } from '../platform';
import { type Check, CHECKS, type Noted, verifyRaffle } from '../verifier';

const TIMEOUT_MS = 30_000;
const TRIES = 5;
const PAUSE_MS = 1_000;

const CAVEATS: Partial<Record<string, string>> = {
  none: 'This raffle has no drand beacon, so whoever could read its seed could have added tickets that win.',
  unknown:
    "Its chain is none of drand's public ones, so whoever holds that chain's key could have known the beacon.",
};

const NO_LIST_HASH =
  'You gave no --list-hash from before the beacon, so you have only the word of the shop that the list was frozen by then.';

/** Prints the checks of the raffle at a sale's public address, and returns whether all hold. */
export async function printVerdict(address: string, noted: Noted): Promise<boolean> {
  const [sale] = /^https?:\/\/[^?#]+\/v1\/sales\/[0-9a-z]+/.exec(address) ?? [];
  if (!sale)
    throw new SetupError('The address must be that of a sale, such as https://shop.example/v1/sales/<id>.');
  const verdict = await verifyRaffle((path) => readJson(`${sale}/raffle${path}`), noted).catch(
    (error: Error) => {
      throw error instanceof SetupError
        ? error
        : new SetupError(`The answers are not those of a raffle: ${error.message}`);
    },
  );
  if (!verdict) throw new SetupError('This raffle has not been drawn yet.');
  const { ok, checks, chain, ticketCount, offered, passedOver, withdrawn, own } = verdict;
  for (const [check, holds] of Object.entries(checks))
    console.log(`${holds ? 'ok    ' : 'FAILED'}  ${CHECKS[check as Check]}`);
  console.log(
    `\nTickets: ${ticketCount}. Offered: ${offered}. Passed over: ${passedOver}. Withdrawn before their turn: ${withdrawn}.`,
  );
  if (own) console.log(`Your ticket has rank ${own.rank}, and is shown as ${own.status}.`);
  console.log(CAVEATS[chain] ?? `The beacon is from drand's public chain ${chain}.`);
  if (chain !== 'none' && !noted.listHash) console.log(NO_LIST_HASH);
  console.log(ok ? 'The draw is right.' : 'The draw is NOT right.');
  return ok;
}

async function readJson(url: string, triesLeft = TRIES): Promise<unknown> {
  const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) }).catch((error: Error) => {
    throw new SetupError(`${url} gave no answer: ${((error.cause ?? error) as Error).message}`);
  });
  if (response.ok) return response.json();
  await response.body?.cancel();
  if ([429, 503].includes(response.status) && triesLeft > 1)
    return sleep(PAUSE_MS).then(() => readJson(url, triesLeft - 1));
  throw new SetupError(
    response.status === 404 ? `There is no raffle at ${url}.` : `${url} answered ${response.status}.`,
  );
}
