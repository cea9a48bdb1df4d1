import { useEffect } from 'preact/hooks';
import type { Schemas } from 'qiang/client';
import { useAction } from '../core/action';
import { now } from '../core/clock';
import { announceChange, useReading } from '../core/reading';
import { useShop } from '../core/shop';
import { ActionButton, Button } from '../parts/button';
import { Notice } from '../parts/notice';
import { CashOutcome, useAmount } from './amount';

type Payout = Schemas['PayoutView'];

/** WeChat's own browser has it. */
declare const WeixinJSBridge:
  { invoke(name: string, parameters: object, done: () => void): void } | undefined;

const PAUSES_MS: Partial<Record<Payout['status'], number>> = {
  pending: 2_000,
  awaiting_user: 4_000,
  in_review: 30_000,
};
/** The end of a payout is news for this long. Later, the statement has it. */
const NEWS_MS = 600_000;

export function PayoutForm({ provider, onAsked }: { provider: string; onAsked: () => void }) {
  const { asUser, text, textOr, money } = useShop();
  const action = useAction();
  const { amount, field, keyFor } = useAmount(text('payoutAmount'));
  const { data: wallet } = useReading(() => asUser((client) => client.get('/v1/wallet')));
  return (
    <form class="stack">
      {field}
      {wallet && <p class="hint">{text('withdrawable', { amount: money(wallet.withdrawable) })}</p>}
      <ActionButton
        isSubmit
        action={action}
        name="payout"
        work={!!amount && ((client) => client.payOut({ amount }, { key: keyFor() }).then(onAsked))}
      >
        {text('payOutTo', { provider: textOr(provider, provider) })}
      </ActionButton>
      <CashOutcome action={action} />
    </form>
  );
}

/** The user's payouts that are under way, or have just ended. */
export function Payouts() {
  const { asUser } = useShop();
  const { data } = useReading(
    () => asUser((client) => client.get('/v1/wallet/payouts', { query: { limit: 20 } })),
    ({ items }) =>
      items.some(({ endedAt }) => !endedAt) &&
      Math.min(...items.map(({ status }) => PAUSES_MS[status] ?? Infinity)),
  );
  const shown = data?.items.filter(({ endedAt }) => !endedAt || Date.parse(endedAt) > now() - NEWS_MS);
  return (
    <>
      {shown?.map((payout) => (
        <Progress key={payout.id} payout={payout} />
      ))}
    </>
  );
}

function Progress({ payout: { id, status, amount, endedAt, appParameters } }: { payout: Payout }) {
  const { asUser, text, money } = useShop();
  useEffect(() => void (status === 'failed' && announceChange()), [status]);
  // Reading the payout makes Qiang ask its provider.
  const look = () =>
    void asUser((client) => client.get('/v1/wallet/payouts/{id}', { id })).catch(() => undefined);
  const confirm =
    appParameters &&
    typeof WeixinJSBridge !== 'undefined' &&
    (() => WeixinJSBridge.invoke('requestMerchantTransfer', appParameters, look));
  return (
    <>
      <Notice isWaiting={!endedAt}>{text(`payout_${status}`, { amount: money(amount) })}</Notice>
      {confirm && <Button onPress={confirm}>{text('confirmPayout')}</Button>}
    </>
  );
}
