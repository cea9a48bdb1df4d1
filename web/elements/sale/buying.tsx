import { useEffect, useRef, useState } from 'preact/hooks';
import { useAction } from '../core/action';
import { withChallenge } from '../core/challenge';
import { useKept } from '../core/kept';
import { useShop } from '../core/shop';
import { Button } from '../parts/button';
import { Outcome, useAnnouncement } from '../parts/notice';
import { type SaleView, usePhase } from './phase';
import type { Standing } from './standing';

/** A page that is reloaded within this time goes on with the purchase that it had begun. */
const RESUME_MS = 60_000;

const SHUT = { scheduled: 'notYet', sold_out: 'soldOut', paused: 'isPaused', ended: 'hasEnded' } as const;

interface Intent {
  /** The purchase that this one follows. */
  after: string;
  quantity: number;
  expectedPrice: number;
}

/**
 * The key is made of what the shopper saw, and not at random. So a second tap, a reload and a second tab all send the
 * same one, and get the same order.
 */
const keyOf = ({ after, quantity, expectedPrice }: Intent) =>
  `after ${after}: ${quantity} at ${expectedPrice}`;

/** `pass` is the waiting room's. One that comes before the start is for early access. */
export function Buying({ sale, standing, pass }: { sale: SaleView; standing: Standing; pass?: string }) {
  const { text, time } = useShop();
  const { phase: publicPhase, mayBeEarly } = usePhase(sale);
  const phase = pass && publicPhase === 'scheduled' ? 'open' : publicPhase;
  const action = useAction();
  const [begun, keepBegun] = useKept<Intent>('tab', `buying ${sale.id}`, RESUME_MS);
  const [wanted, setWanted] = useState(begun?.quantity ?? 1);
  const isCounted = !sale.hideFigures && sale.available > 0;
  const most = Math.min(standing.unitsAllowed, isCounted ? sale.available : Infinity);
  const quantity = Math.min(wanted, most);
  const after = standing.lastPurchaseId ?? 'none';

  function buy(intent: Intent = { after, quantity, expectedPrice: sale.price }) {
    const { after: _, ...body } = intent;
    keepBegun(intent);
    action.run('buy', (client) =>
      withChallenge(client, { saleId: sale.id }, (solution) =>
        client.buy(sale.id, { ...body, solution, pass }, { key: keyOf(intent) }),
      )
        .then(standing.noteWin)
        .finally(keepBegun),
    );
  }
  useEffect(() => (begun?.after === after ? buy(begun) : undefined), []);
  // A refusal such as `sold_out` is no longer true once the sale opens again.
  useEffect(() => void (phase === 'open' && action.reset()), [phase]);
  useAnnouncement(useRef(phase).current !== 'open' && phase === 'open' && text('nowOpen'));

  const isBusy = !!action.busy || standing.isPending;
  const hasOne = standing.order?.status === 'paid' || standing.earlier !== undefined;
  function label() {
    if (isBusy) return text('confirming');
    if (phase !== 'open') return text(mayBeEarly ? 'buyEarly' : SHUT[phase]);
    return text(hasOne ? 'buyAgain' : sale.price === 0 ? 'getFree' : 'buy');
  }
  return (
    <>
      <div class="buying">
        {standing.unitsAllowed > 1 && phase !== 'sold_out' && (
          <Stepper value={quantity} most={most} onChange={setWanted} />
        )}
        <Button
          kind={hasOne || mayBeEarly ? 'secondary' : 'primary'}
          isBusy={isBusy}
          onPress={(phase === 'open' || mayBeEarly) && (() => buy())}
        >
          {label()}
        </Button>
      </div>
      <Outcome action={action} />
      {phase === 'paused' && !action.problem && <p class="hint">{text('paused')}</p>}
      {phase === 'sold_out' && !action.problem && (
        <p class="hint">
          {sale.nextReleaseAt ? text('moreComing', { time: time(sale.nextReleaseAt) }) : text('mayComeBack')}
        </p>
      )}
    </>
  );
}

function Stepper({
  value,
  most,
  onChange,
}: {
  value: number;
  most: number;
  onChange: (value: number) => void;
}) {
  const { text, count } = useShop();
  const step = (to: number, name: 'fewer' | 'more', sign: string) => {
    const isOff = to < 1 || to > most;
    return (
      <button
        type="button"
        aria-label={text(name)}
        aria-disabled={isOff}
        onClick={() => isOff || onChange(to)}
      >
        {sign}
      </button>
    );
  };
  return (
    <div class="stepper" part="quantity" role="group" aria-label={text('quantity')}>
      {step(value - 1, 'fewer', '−')}
      <output>{count(value)}</output>
      {step(value + 1, 'more', '+')}
    </div>
  );
}
