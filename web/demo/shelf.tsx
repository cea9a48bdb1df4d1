import { useState } from 'preact/hooks';
import { t } from '../common/language';
import { Unread } from '../common/notice';
import { CrowdButton } from './crowd';
import { type Thing, useLive } from './live';
import { Proof } from './proof';
import { Starter } from './starter';

export function Shelf({ token }: { token: string }) {
  const { things, isRead, problem } = useLive();
  return (
    <>
      <div class="starters">
        <Starter of="packets" text={t('Good luck and great fortune!')} isDue={isRead && things.length === 0}>
          {t('Send a red packet')}
        </Starter>
        <Starter of="rains" text={t('Free shipping')}>
          {t('Make it rain')}
        </Starter>
        <Starter of="sales" text={t('Yixing clay teapot')}>
          {t('Start a flash sale')}
        </Starter>
        <Starter of="lines" text={t('Yixing clay teapot')}>
          {t('Open a waiting room')}
        </Starter>
        <Starter of="promotions" text={t('Running shoe')}>
          {t('Start a drop in eight sizes')}
        </Starter>
        <Starter of="raffles" text={t('Signed first edition')}>
          {t('Start a raffle')}
        </Starter>
        <Unread problem={problem} />
      </div>
      <ul class="shelf">
        {things.map((thing) => (
          <li key={thing.id} data-id={thing.id}>
            <Shown {...thing} token={token} />
            <CrowdButton at={`${thing.kind === 'raffles' ? 'sales' : thing.kind}/${thing.id}`} />
          </li>
        ))}
      </ul>
    </>
  );
}

function Shown({ kind, id, sku, token }: Thing & { token: string }) {
  const [ticketId, setTicketId] = useState<string>();
  if (kind === 'packets') return <qiang-packet packetId={id} token={token} />;
  if (kind === 'rains') return <qiang-rain rainId={id} token={token} />;

  const name = /^demo-(teapot|shoe|book)/.exec(sku ?? '')?.[1];
  const picture = name && <img slot="image" src={`assets/${name}.svg`} alt="" />;
  if (kind === 'promotions') {
    return (
      <qiang-promotion promotionId={id} token={token}>
        {picture}
      </qiang-promotion>
    );
  }
  return (
    <>
      <qiang-sale
        saleId={id}
        token={token}
        onqiang-ticket={({ detail }) => setTicketId(detail.rank ? detail.id : undefined)}
      >
        {picture}
      </qiang-sale>
      {kind === 'raffles' && <Proof saleId={id} ticketId={ticketId} />}
    </>
  );
}
