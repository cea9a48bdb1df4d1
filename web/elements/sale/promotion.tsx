import type { Schemas } from 'qiang/client';
import { msUntil, noteServerTime, useMoments } from '../core/clock';
import { useKept } from '../core/kept';
import { useReading } from '../core/reading';
import { useShop } from '../core/shop';
import { Choices } from '../parts/choices';
import { Unread } from '../parts/notice';
import { Card } from './card';
import { pauseFor, phaseOf, type SaleView } from './phase';
import { paidUnitsOf } from './standing';

type Slot = Schemas['SlotView'];

const CHOICE_LASTS_MS = 3_600_000;
const SLOTS_SHOWN = 6;

export function Promotion({ id }: { id: string }) {
  const { anyone, asUser, user } = useShop();
  const load = () => anyone.get('/v1/promotions/{id}', { id }).then(noteServerTime);
  const { data: promotion, problem } = useReading(load, pauseFor);
  const { data: orders } = useReading(async () => user && asUser((client) => client.get('/v1/orders')));
  return promotion ? (
    <Drop promotion={promotion} orders={orders?.items ?? []} />
  ) : (
    <Unread problem={problem} />
  );
}

function Drop({
  promotion,
  orders,
}: {
  promotion: Schemas['PromotionView'];
  orders: Schemas['OrderView'][];
}) {
  const { id, title, sales, perUserLimit } = promotion;
  const [choice, keepChoice] = useKept<{ sku: string; slot?: string }>(
    'tab',
    `choice ${id}`,
    CHOICE_LASTS_MS,
  );
  const byId = new Map(sales.map((sale) => [sale.id, sale]));
  const salesOf = ({ saleIds }: Slot) => saleIds.flatMap((saleId) => byId.get(saleId) ?? []);
  const slots = promotion.slots.filter((slot) => salesOf(slot).length > 0);
  useMoments(...slots.flatMap(({ startsAt, endsAt }) => [startsAt, endsAt]));

  // Until the shopper chooses, it shows where they have an order to pay, or else where they last ordered.
  const mine = orders.filter(({ saleId }) => byId.has(saleId));
  const unpaid = mine.find(({ status }) => status === 'awaiting_payment');
  const hasUnpaid = (slot: Slot) => slot.saleIds.includes(unpaid?.saleId ?? '');
  const coming = slots.filter((slot) => msUntil(slot.endsAt) > 0 || hasUnpaid(slot)).slice(0, SLOTS_SHOWN);
  const slot =
    coming.find(({ startsAt }) => startsAt === choice?.slot) ??
    coming.find(hasUnpaid) ??
    coming[0] ??
    slots.at(-1);
  const sizes = slot ? salesOf(slot) : sales;
  const running = sizes.filter((each) => phaseOf(each) !== 'ended');
  const sale =
    [...running, ...sizes].find(({ sku }) => sku === choice?.sku) ??
    sizes.find((each) => each.id === (unpaid ?? mine[0])?.saleId) ??
    running[0] ??
    sizes[0];
  if (!sale) return <Unread />;

  const sharing = (promotion.limitPer === 'slot' ? sizes : sales).filter((each) => each !== sale);
  const elsewhere = mine.filter(({ saleId }) => sharing.some((each) => each.id === saleId));
  const allowance = elsewhere.reduce((units, order) => units - paidUnitsOf(order), perUserLimit ?? Infinity);
  return (
    <Card
      sale={sale}
      allowance={allowance}
      title={title}
      limit={Math.min(perUserLimit ?? Infinity, sale.perUserLimit)}
    >
      {coming.length > 1 && (
        <Slots
          slots={coming}
          chosen={slot?.startsAt}
          onChoose={(startsAt) => keepChoice({ sku: sale.sku, slot: startsAt })}
        />
      )}
      {sizes.length > 1 && (
        <Sizes
          sales={sizes}
          title={title}
          chosen={sale.id}
          onChoose={(saleId) => keepChoice({ ...choice, sku: byId.get(saleId)?.sku ?? '' })}
        />
      )}
    </Card>
  );
}

interface Choosing {
  chosen: string | undefined;
  onChoose: (value: string) => void;
}

function Slots({ slots, ...choosing }: Choosing & { slots: Slot[] }) {
  const { text, hour, day } = useShop();
  const labelOf = ({ startsAt, endsAt }: Slot) => (
    <>
      {hour(startsAt)}{' '}
      <small>{msUntil(startsAt) > 0 ? day(startsAt) : text(msUntil(endsAt) > 0 ? 'live' : 'hasEnded')}</small>
    </>
  );
  const choices = slots.map((slot) => ({ value: slot.startsAt, label: labelOf(slot) }));
  return <Choices kind="slots" legend={text('slot')} choices={choices} {...choosing} />;
}

/** A sale is called by its `metadata.size`, or else by what its title adds to the promotion's. */
function sizeOf({ metadata, title }: SaleView, common: string): string {
  return metadata?.size ?? ((title.startsWith(`${common} `) && title.slice(common.length).trim()) || title);
}

/** One that is sold out can still be chosen, since it may have a waiting list, or the shopper's order. */
function Sizes({ sales, title, ...choosing }: Choosing & { sales: SaleView[]; title: string }) {
  const { text } = useShop();
  const choices = sales.map((sale) => {
    const isGone = ['sold_out', 'ended'].includes(phaseOf(sale));
    const label = [sizeOf(sale, title), isGone && <span class="unseen"> {text('soldOut')}</span>];
    return { value: sale.id, isGone, label };
  });
  return <Choices kind="sizes" legend={text('size')} choices={choices} {...choosing} />;
}
