import type { Schemas } from 'qiang/client';
import { useAction } from '../core/action';
import { withChallenge } from '../core/challenge';
import { msUntil } from '../core/clock';
import { useShop } from '../core/shop';
import { ActionButton, GiveUp } from '../parts/button';
import { Notice, Outcome, Status } from '../parts/notice';
import { type SaleView, usePhase } from './phase';

interface Props {
  sale: SaleView;
  ticket?: Schemas['TicketView'];
}

export function Raffle({ sale, ticket }: Props) {
  const { text } = useShop();
  const { phase } = usePhase(sale);
  if (ticket?.status === 'offered') return null;
  if (ticket?.status === 'passed_over') return <Notice>{text('passedOver')}</Notice>;
  if (msUntil(sale.raffle?.closesAt ?? 0) <= 0) return <Notice>{text('raffleClosed')}</Notice>;
  const label = text(phase === 'open' ? 'enterRaffle' : phase === 'paused' ? 'isPaused' : 'notYet');
  return <Taking saleId={sale.id} isOpen={phase === 'open'} label={label} terms={text('raffleTerms')} />;
}

export function WaitingList({ sale, ticket }: Props) {
  const { text } = useShop();
  return (
    <>
      {ticket?.status === 'passed_over' && <Notice>{text('passedOver')}</Notice>}
      <Taking saleId={sale.id} isOpen label={text('joinList')} terms={text('listTerms')} />
    </>
  );
}

function Taking({
  saleId,
  isOpen,
  label,
  terms,
}: {
  saleId: string;
  isOpen: boolean;
  label: string;
  terms: string;
}) {
  const action = useAction();
  return (
    <>
      <ActionButton
        action={action}
        name="take"
        work={
          isOpen &&
          ((client) =>
            withChallenge(client, { saleId }, (solution) => client.takeTicket(saleId, { solution })))
        }
      >
        {label}
      </ActionButton>
      <Outcome action={action} />
      <p class="hint">{terms}</p>
    </>
  );
}

/** A ticket that awaits the draw, or its turn. */
export function HeldTicket({ sale: { id, raffle }, ticket }: Required<Props>) {
  const { text, time } = useShop();
  const action = useAction();
  const isBeforeDraw = raffle && msUntil(raffle.closesAt) > 0;
  return (
    <>
      <div class="panel">
        {ticket.rank === null ? (
          <Status icon="ticket" title={text('entered')} isGood>
            {isBeforeDraw ? text('drawAt', { time: time(raffle.closesAt) }) : text('drawing')}
          </Status>
        ) : (
          <Status icon="people" title={text('ticketRank', { rank: ticket.rank })}>
            {text('ticketWaiting')}
          </Status>
        )}
      </div>
      <GiveUp
        action={action}
        work={(client) => client.delete('/v1/sales/{id}/tickets/me', { id })}
        texts={['withdraw', 'withdrawQuestion', 'stay']}
      />
      <Outcome action={action} />
    </>
  );
}
