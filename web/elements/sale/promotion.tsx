import type { Schemas } from 'qiang/client';
import { msUntil, noteServerTime, useMoments } from '../core/clock';
import { useKept } from '../core/kept';
import { useReading } from '../core/reading';
import { useShop } from '../core/shop';
import { Choices } from '../parts/choices';
import { Unread } from '../parts/notice';
import { Card } from './card';
import { pauseFor, phaseOf, type SaleView } from './phase';

type Slot = Schemas['SlotView'];

const CHOICE_LASTS_MS = 3_600_000;
const SLOTS_SHOWN = 6;

export function Promotion({ id }: { id: string }) {
  const { anyone, asUser, user } = useShop();
  const load = () => anyone.get('/v1/promotions/{id}', { id }).then(noteServerTime);
  const { data: promotion, problem } = useReading(load, pauseFor);
  const { data: orders } = useReading(async () =>
    user ? (await asUser((client) => client.get('/v1/orders'))).items : [],
  );
  return promotion ? <Drop promotion={promotion} orders={orders ?? []} /> : <Unread problem={problem} />;
}

/** A sale is called by its `metadata.size`, or else by what its title adds to the promotion's. */
function sizeOf({ metadata, title }: SaleView, promotionTitle: string): string {
  return (
    metadata?.size ??
    ((title.startsWith(`${promotionTitle} `) && title.slice(promotionTitle.length).trim()) || title)
  );
}

function Drop({
  promotion,
  orders,
}: {
  promotion: Schemas['PromotionView'];
  orders: Schemas['OrderView'][];
}) {
  const { text, time } = useShop();
  const { id, title, sales, slots, perUserLimit } = promotion;
  const [choice, keepChoice] = useKept<{ sku?: string; slot?: string }>(
    'tab',
    `choice ${id}`,
    CHOICE_LASTS_MS,
  );
  useMoments(...slots.flatMap(({ startsAt, endsAt }) => [startsAt, endsAt]));

  // Until the shopper chooses, it shows the sale in which they have an order to pay, or else their latest.
  const orderedIn = (status: string) => {
    const order = orders.find(
      (each) => each.status === status && sales.some((sale) => sale.id === each.saleId),
    );
    return sales.find((sale) => sale.id === order?.saleId);
  };
  const unpaid = orderedIn('awaiting_payment');
  const mine = unpaid ?? orderedIn('paid');
  const salesOf = (slot?: Slot) => (slot ? sales.filter((sale) => slot.saleIds.includes(sale.id)) : sales);
  const hasUnpaid = (slot: Slot) => slot.saleIds.includes(unpaid?.id ?? '');
  const visible = slots.filter((slot) =>
    slot.saleIds.some((saleId) => sales.some((sale) => sale.id === saleId)),
  );
  const coming = visible.filter((slot) => msUntil(slot.endsAt) > 0 || hasUnpaid(slot)).slice(0, SLOTS_SHOWN);
  const slot =
    coming.find(({ startsAt }) => startsAt === choice?.slot) ??
    coming.find(hasUnpaid) ??
    coming[0] ??
    visible.at(-1);
  const sizes = salesOf(slot);
  const isGone = (sale: SaleView) => ['sold_out', 'ended'].includes(phaseOf(sale));
  const bySku = (sku?: string) =>
    sizes.find((sale) => sale.sku === sku && phaseOf(sale) !== 'ended') ??
    sizes.find((sale) => sale.sku === sku);
  const sale =
    bySku(choice?.sku) ??
    sizes.find((each) => each === mine) ??
    sizes.find((each) => phaseOf(each) !== 'ended') ??
    sizes[0];
  if (!sale) return <Unread />;

  return (
    <Card sale={sale} title={title} limit={Math.min(perUserLimit ?? Infinity, sale.perUserLimit)}>
      {coming.length > 1 && (
        <Choices
          kind="slots"
          legend={text('slot')}
          chosen={slot?.startsAt}
          onChoose={(startsAt) => keepChoice({ sku: sale.sku, slot: startsAt })}
          choices={coming.map(({ startsAt, endsAt }) => ({
            value: startsAt,
            label: (
              <>
                {time(startsAt)}{' '}
                <small>
                  {text(msUntil(startsAt) > 0 ? 'comingSoon' : msUntil(endsAt) > 0 ? 'live' : 'hasEnded')}
                </small>
              </>
            ),
          }))}
        />
      )}
      {sizes.length > 1 && (
        <Choices
          kind="sizes"
          legend={text('size')}
          chosen={sale.id}
          onChoose={(saleId) => keepChoice({ ...choice, sku: sizes.find((each) => each.id === saleId)?.sku })}
          choices={sizes.map((each) => ({
            value: each.id,
            isGone: isGone(each),
            label: (
              <>
                {sizeOf(each, title)}
                {isGone(each) && <span class="unseen"> {text('soldOut')}</span>}
              </>
            ),
          }))}
        />
      )}
    </Card>
  );
}
