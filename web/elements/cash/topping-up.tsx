import { useEffect } from 'preact/hooks';
import type { Client } from 'qiang/client';
import { useAction } from '../core/action';
import { announceChange, useReading } from '../core/reading';
import { emit, useShop } from '../core/shop';
import { Scanning } from '../order/paying';
import { WALLET, type Way, waysToPay } from '../order/ways';
import { ActionButton, Button } from '../parts/button';
import { Notice, Status, Unread } from '../parts/notice';
import { CashOutcome, useAmount } from './amount';

const PAUSE_MS = 2_000;

export function TopUpForm({ onStarted }: { onStarted: (id: string) => void }) {
  const { host, anyone, text, textOr } = useShop();
  const action = useAction();
  const { amount, field, keyFor } = useAmount(text('topUpAmount'));
  const { data: providers, problem } = useReading(() => anyone.get('/v1/providers'));
  if (!providers) return <Unread problem={problem} isSmall />;

  async function start(client: Client, way: Way, amount: number, key: string) {
    const topUp = await client.topUp({ ...way, amount, returnUrl: location.href }, { key });
    onStarted(topUp.id);
    if (topUp.url && host.isConnected && emit(host, 'qiang-redirect', topUp)) location.assign(topUp.url);
  }
  const ways = waysToPay(providers.items, host.payWith).filter(({ provider }) => provider !== WALLET);
  return (
    <form class="stack">
      {field}
      {ways.map((way, index) => {
        const name = `${way.provider} ${way.channel}`;
        return (
          <ActionButton
            key={name}
            kind={index === 0 ? 'primary' : 'secondary'}
            isSubmit={index === 0}
            action={action}
            name={name}
            work={!!amount && ((client) => start(client, way, amount, keyFor(name)))}
          >
            {text('payWith', { provider: textOr(way.provider, way.provider) })}
          </ActionButton>
        );
      })}
      <CashOutcome action={action} />
    </form>
  );
}

/** Follows a top-up to its end. */
export function StartedTopUp({ id, onLeave }: { id: string; onLeave: () => void }) {
  const { asUser, text, textOr, money } = useShop();
  const { data: topUp, problem } = useReading(
    () => asUser((client) => client.get('/v1/wallet/top-ups/{id}', { id })),
    ({ status }) => status === 'open' && PAUSE_MS,
  );
  useEffect(() => void (topUp?.status === 'paid' && announceChange()), [topUp?.status]);
  if (topUp?.qrCode) {
    const title = text('scan', {
      provider: textOr(topUp.provider, topUp.provider),
      amount: money(topUp.amount),
    });
    return <Scanning title={title} content={topUp.qrCode} onLeave={onLeave} />;
  }
  return (
    <>
      {!topUp && <Unread problem={problem} isSmall />}
      {topUp?.status === 'open' && <Notice isWaiting>{text('topUpOpen')}</Notice>}
      {topUp?.status === 'expired' && <Notice>{text('topUpExpired')}</Notice>}
      {topUp?.status === 'paid' && (
        <Status icon="in" isGood title={text('topUpPaid', { amount: money(topUp.amount) })} />
      )}
      <Button kind="secondary" onPress={onLeave}>
        {text('back')}
      </Button>
    </>
  );
}
