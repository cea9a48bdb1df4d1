import type { Schemas } from 'qiang/client';
import { count, money, time } from '../../common/format';
import { t } from '../../common/language';
import { spellOut } from '../../common/unseen';
import { IdLink } from '../parts/links';
import { type Column, Table } from '../parts/table';

type Plan = Schemas['SalePlanView'];
type Sale = Schemas['ImportedSaleView'];

const NONE = '–';
const yesOrNo = (value: boolean) => (value ? t('Yes') : t('No'));
const seconds = (number: number) => t('{number} s', { number: count(number) });

/** Each field that a sheet can set, with its name and its value in words. */
export const TERMS: Partial<Record<string, [name: string, show: (plan: Plan) => string]>> = {
  sku: ['SKU', ({ sku }) => spellOut(sku)],
  title: [t('Title'), ({ title }) => title],
  price: [t('Price'), ({ price }) => money(price)],
  listPrice: [t('List price'), ({ listPrice }) => (listPrice === null ? NONE : money(listPrice))],
  imageUrl: [t('Image'), ({ imageUrl }) => imageUrl ?? NONE],
  startsAt: [t('Starts'), ({ startsAt }) => time(startsAt)],
  endsAt: [t('Ends'), ({ endsAt }) => time(endsAt)],
  visibleAt: [t('Visible from'), ({ visibleAt }) => time(visibleAt)],
  perUserLimit: [t('Limit per user'), ({ perUserLimit }) => count(perUserLimit)],
  paymentWindowSeconds: [t('Payment window'), (plan) => seconds(plan.paymentWindowSeconds)],
  paymentGraceSeconds: [t('Payment grace'), (plan) => seconds(plan.paymentGraceSeconds)],
  challenge: [t('Challenge'), ({ challenge }) => yesOrNo(challenge)],
  group: [t('Only for the group'), ({ group }) => (group === null ? NONE : spellOut(group))],
  earlyAccess: [
    t('Early access'),
    ({ earlyAccess, startsAt }) =>
      earlyAccess
        ? t('{group}, from {time}', {
            group: spellOut(earlyAccess.group),
            time: time(new Date(Date.parse(startsAt) - earlyAccess.seconds * 1_000).toISOString()),
          })
        : NONE,
  ],
  raffle: [t('Raffle closes'), ({ raffle }) => time(raffle?.closesAt ?? null)],
  waitingList: [t('Waiting list'), ({ waitingList }) => yesOrNo(waitingList)],
  releases: [
    t('Units'),
    ({ releases, startsAt }) =>
      releases
        .map(({ quantity, at }) => count(quantity) + (at === startsAt ? '' : ` (${time(at)})`))
        .join(' + '),
  ],
};

/** Who may buy and how, and which sale makes way, so that both are seen before the sale is made. */
export function Particulars({ sale }: { sale: Sale }) {
  const terms = (['group', 'earlyAccess', 'raffle', 'waitingList'] as const).filter((term) => sale[term]);
  return (
    <>
      {terms.map((term) => {
        const [name = term, show] = TERMS[term] ?? [];
        return <div class="muted">{t('{name}: {value}', { name, value: show?.(sale) ?? '' })}</div>;
      })}
      {sale.replaces && (
        <div class="muted">
          {t('Replaces')} <IdLink page="sales" id={sale.replaces} short />
        </div>
      )}
    </>
  );
}

const CHANGE_COLUMNS: Column<{ sale: Sale; before: Plan; term: string }>[] = [
  [t('Row'), ({ sale }) => sale.rows[0], 'muted'],
  ['SKU', ({ sale }) => spellOut(sale.sku), 'text'],
  [t('What changes'), ({ term }) => TERMS[term]?.[0] ?? term, 'text'],
  [t('Old value'), ({ before, term }) => TERMS[term]?.[1](before), 'text'],
  [t('New value'), ({ sale, term }) => TERMS[term]?.[1](sale), 'text'],
];

export function SaleChanges({ sales }: { sales: Sale[] }) {
  const rows = sales.flatMap((sale) => {
    const { before, changed, outcome } = sale;
    return before && outcome === 'edited' ? changed.map((term) => ({ sale, before, term })) : [];
  });
  return rows.length > 0 ? <Table columns={CHANGE_COLUMNS} rows={rows} /> : null;
}
