import { useState } from 'preact/hooks';
import { useKept } from '../core/kept';
import { useReading } from '../core/reading';
import { useShop } from '../core/shop';
import { Button } from '../parts/button';
import { StartedTopUp, TopUpForm } from './topping-up';
import { PayoutForm, Payouts } from './withdrawing';

const KEPT_MS = 3_600_000;

/** Topping up and withdrawing, as far as the shop has switched them on. */
export function Cash() {
  const { host, asUser, text } = useShop();
  const { data: options } = useReading(() => asUser((client) => client.get('/v1/wallet/options')));
  const [form, setForm] = useState<'top-up' | 'payout'>();
  const [topUpId, keepTopUp] = useKept<string>('tab', 'top-up', KEPT_MS);
  const close = () => setForm(undefined);
  const started = (id: string) => {
    keepTopUp(id);
    close();
  };
  const [canTopUp, provider] = [options?.canTopUp && host.payWith !== 'none', options?.payoutProvider];
  if (topUpId) return <StartedTopUp id={topUpId} onLeave={() => keepTopUp()} />;
  if (!canTopUp && !provider) return null;
  if (form) {
    return (
      <div class="stack">
        {form === 'payout' && provider ? (
          <PayoutForm provider={provider} onAsked={close} />
        ) : (
          <TopUpForm onStarted={started} />
        )}
        <Button kind="link" onPress={close}>
          {text('back')}
        </Button>
      </div>
    );
  }
  return (
    <div class="stack">
      <div class="pair">
        {canTopUp && <Button onPress={() => setForm('top-up')}>{text('topUp')}</Button>}
        {provider && (
          <Button kind="secondary" onPress={() => setForm('payout')}>
            {text('payOut')}
          </Button>
        )}
      </div>
      {provider && <Payouts />}
    </div>
  );
}
