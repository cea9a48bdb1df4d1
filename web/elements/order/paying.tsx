import type { Client, Schemas } from 'qiang/client';
import type { Action } from '../core/action';
import { msUntil, useMoments } from '../core/clock';
import { useKept } from '../core/kept';
import { useReading } from '../core/reading';
import { emit, useShop } from '../core/shop';
import { ActionButton, Button } from '../parts/button';
import { Icon } from '../parts/icon';
import { Notice, Unread, useAnnouncement } from '../parts/notice';
import { QrCode } from '../parts/qr-code';
import type { Order } from './receipt';
import { WALLET, type Way, waysToPay } from './ways';

/** `terms` are the order's when it was started. Qiang closes a checkout when they change. */
type Started = Pick<Schemas['CheckoutView'], 'provider' | 'qrCode' | 'expiresAt'> & { terms: string };

const KEPT_MS = 3_600_000;

export function Paying({ order, action }: { order: Order; action: Action }) {
  const { host, anyone, asUser, text, textOr, money } = useShop();
  const { id, total } = order;
  const terms = `${total} ${order.delivery?.version}`;
  const [kept, keepStarted] = useKept<Started>('browser', `checkout ${id}`, KEPT_MS);
  const started = kept?.terms === terms && msUntil(kept.expiresAt) > 0 ? kept : undefined;
  useMoments(started?.expiresAt);
  const { data: providers, problem } = useReading(() => anyone.get('/v1/providers'));
  const all = providers ? waysToPay(providers.items, host.payWith) : [];
  const takesWallet = total > 0 && all.some(({ provider }) => provider === WALLET);
  const { data: wallet } = useReading(
    async () => takesWallet && asUser((client) => client.get('/v1/wallet')),
    undefined,
    takesWallet,
  );
  useAnnouncement(!started && text('toPay', { amount: money(total) }));
  const nameOf = (provider: string) => textOr(provider, provider);

  const payFromWallet = (client: Client) =>
    client.post('/v1/orders/{id}/pay', { id, body: { expectedTotal: total } });
  async function checkOut(client: Client, way: Way) {
    const checkout = await client.checkOut(id, { ...way, returnUrl: location.href });
    const { provider, qrCode, expiresAt, url } = checkout;
    keepStarted({ provider, qrCode, expiresAt, terms });
    if (!qrCode && host.isConnected && emit(host, 'qiang-redirect', checkout) && url) location.assign(url);
  }

  if (total === 0) {
    return (
      <ActionButton action={action} name={WALLET} work={payFromWallet}>
        {text('confirmFree')}
      </ActionButton>
    );
  }
  if (started?.qrCode) {
    const title = text('scan', { provider: nameOf(started.provider), amount: money(total) });
    return <Scanning title={title} content={started.qrCode} onLeave={() => keepStarted()} />;
  }
  if (!providers) return <Unread problem={problem} isSmall />;

  const balance = wallet ? wallet.balance : 0;
  const ways = all.filter(({ provider }) => provider !== WALLET || balance >= total);
  const isShort = wallet && ways.length < all.length && (balance > 0 || ways.length === 0);
  return (
    <>
      {started && !action.busy && <Notice isWaiting>{text('checking')}</Notice>}
      {ways.map((way, index) => {
        const isWallet = way.provider === WALLET;
        const name = `${way.provider} ${way.channel}`;
        return (
          <ActionButton
            key={name}
            kind={index === 0 && !started ? 'primary' : 'secondary'}
            action={action}
            name={name}
            work={isWallet ? payFromWallet : (client) => checkOut(client, way)}
          >
            {isWallet && <Icon name="wallet" />}
            {isWallet ? text('payFromWallet') : text('payWith', { provider: nameOf(way.provider) })}
            {isWallet && <small> {text('walletHas', { amount: money(balance) })}</small>}
          </ActionButton>
        );
      })}
      {isShort && <p class="hint">{text('walletShort', { amount: money(balance) })}</p>}
    </>
  );
}

export function Scanning({
  title,
  content,
  onLeave,
}: {
  title: string;
  content: string;
  onLeave: () => void;
}) {
  const { text } = useShop();
  useAnnouncement(title);
  return (
    <>
      <div class="scanning">
        <strong>{title}</strong>
        <QrCode content={content} label={text('qrCode')} />
        <p class="hint">{text('scanHint')}</p>
      </div>
      <Button kind="secondary" onPress={onLeave}>
        {text('otherWay')}
      </Button>
    </>
  );
}
