import { useRef } from 'preact/hooks';
import type { Schemas } from 'qiang/client';
import { type Check, hashOfChain, type Noted, type Verdict, verifyRaffle } from '../../src/verifier';
import { api } from '../common/api';
import { useTask } from '../common/hooks';
import { t } from '../common/language';
import { Alert, Failure, Success } from '../common/notice';
import { useResource } from '../common/resource';
import { Button } from '../elements/parts/button';

const CHECKS: Record<Check, string> = {
  seed: t('The seed is the one that was promised.'),
  list: t('The tickets are those of the frozen list.'),
  round: t('The beacon came after the list was frozen.'),
  beacon: t('The beacon is signed by its chain.'),
  ranks: t('Every ticket has the right rank.'),
  offers: t('Offers skipped nobody.'),
  unchanged: t('Nothing that this page saw earlier has changed.'),
  ticket: t('Your ticket is in the list.'),
};

/** The first of each value that this page saw before the draw, to hold the draw to. */
function useNoted(raffle: Schemas['RaffleView'] | undefined): Noted {
  const noted = useRef<Noted>({}).current;
  if (raffle && raffle.status !== 'drawn') {
    noted.commitment ??= raffle.commitment;
    noted.chain ??= raffle.chain ? hashOfChain(raffle.chain) : 'none';
    // A list that is first shown after its beacon could have been made to suit it.
    if (!raffle.roundAt || Date.now() < Date.parse(raffle.roundAt))
      noted.listHash ??= raffle.listHash ?? undefined;
    noted.round ??= raffle.round ?? undefined;
  }
  return noted;
}

/** Recomputes the draw in this browser, from the public routes. */
export function Proof({ saleId, ticketId }: { saleId: string; ticketId?: string }) {
  const { data: raffle } = useResource(() => api.get('/v1/sales/{id}/raffle', { id: saleId }), 1_000);
  const noted = { ...useNoted(raffle), ticket: ticketId };
  const { run, busy, result, problem } = useTask<Verdict | undefined>();
  const check = () =>
    run(() => verifyRaffle((path) => api.send('GET', `/v1/sales/${saleId}/raffle${path}`), noted));
  if (raffle?.status !== 'drawn') return null;
  return (
    <>
      <Button kind="secondary" onPress={!busy && check}>
        {busy ? t('Working…') : t('Check the draw')}
      </Button>
      <Failure problem={problem} />
      {result && (
        <>
          {result.ok ? (
            <Success>{t('The draw is right.')}</Success>
          ) : (
            <Alert>{t('The draw is NOT right.')}</Alert>
          )}
          {Object.entries(result.checks).map(([name, holds]) => (
            <small>{`${holds ? '✓' : '✗'} ${CHECKS[name as Check]}`}</small>
          ))}
          <small>
            {t('Offered: {offered}. Passed over: {passedOver}. Withdrawn: {withdrawn}.', {
              offered: result.offered,
              passedOver: result.passedOver,
              withdrawn: result.withdrawn,
            })}
          </small>
          {result.chain !== 'none' && !noted.listHash && (
            <small class="muted">
              {t(
                'This page did not see the list before the beacon, so it cannot tell that it was frozen in time.',
              )}
            </small>
          )}
          {['none', 'unknown'].includes(result.chain) && (
            <small class="muted">
              {t('It used no public drand beacon, so you must still trust the shop not to add tickets.')}
            </small>
          )}
        </>
      )}
    </>
  );
}
