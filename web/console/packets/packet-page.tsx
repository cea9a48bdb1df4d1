import { useState } from 'preact/hooks';
import type { Schemas } from 'qiang/client';
import { api } from '../../common/api';
import { count, money, time } from '../../common/format';
import { t, word } from '../../common/language';
import { greetingOf } from '../../common/names';
import { Unread } from '../../common/notice';
import { useResource } from '../../common/resource';
import { spellOut } from '../../common/unseen';
import { Action } from '../forms/action';
import { ActivityCard, backlogFigure, useActivity } from '../parts/activity';
import { Card, type Figure, Figures, Heading } from '../parts/layout';
import { UserLink } from '../parts/links';
import { type Column, List } from '../parts/table';
import { TakeBack, type TakenBack, TakenBackNote } from '../users/take-back';
import { SharesCard } from './shares-card';

const CLAIM_COLUMNS: Column<Schemas['ClaimView']>[] = [
  ['#', ({ position }) => count(position ?? 0), 'muted'],
  [t('User'), ({ userId }) => <UserLink userId={userId} />, 'text'],
  [t('Amount'), ({ amount }) => money(amount ?? 0), 'number'],
  [t('Time'), ({ claimedAt }) => time(claimedAt), 'muted'],
];

export function PacketPage({ id }: { id: string }) {
  const { data: packet, problem } = useResource(() => api.get('/v1/admin/packets/{id}', { id }), 1_000);
  const activity = useActivity({ packetId: id });
  const [takenBack, setTakenBack] = useState<TakenBack>();
  if (!packet) return <Unread problem={problem} />;

  const { luckiest, refundedAmount, status } = packet;
  const refunded = refundedAmount > 0 && t('{amount} refunded', { amount: money(refundedAmount) });
  const figures: Figure[] = [
    [t('Shares'), count(packet.claimedCount), t('of {total}', { total: count(packet.count) })],
    [t('Claimed'), money(packet.claimedAmount), refunded || t('of {total}', { total: money(packet.amount) })],
    [t('Luckiest'), luckiest ? money(luckiest.amount) : '–', spellOut(luckiest?.userId ?? '')],
    backlogFigure(activity),
  ];
  const note = `${spellOut(packet.senderId)} · ${word(packet.kind)} · ${time(packet.startsAt)} – ${time(packet.endsAt)}`;
  return (
    <>
      <Heading title={greetingOf(packet)} status={status} note={note}>
        {(status === 'scheduled' || status === 'open') && (
          <Action
            needs="POST packets/{id}/expire"
            label={t('End now')}
            tone="danger"
            title={t('End “{title}”?', { title: greetingOf(packet) })}
            note={t('This is final: what is left goes back to the sender.')}
            submit={() => api.post('/v1/admin/packets/{id}/expire', { id })}
          />
        )}
        {packet.sharesRipen && <TakeBack of="packets" id={id} onDone={setTakenBack} />}
      </Heading>
      <TakenBackNote result={takenBack} />
      <Unread problem={problem} />
      <Figures figures={figures} />
      <div class="pair">
        <SharesCard packet={packet} />
        <ActivityCard activity={activity} />
      </div>
      <Card title={t('Claims')}>
        <List
          load={(query) => api.get('/v1/admin/packets/{id}/claims', { id, query })}
          limit={10}
          columns={CLAIM_COLUMNS}
        />
      </Card>
    </>
  );
}
