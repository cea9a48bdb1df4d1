import type { Schemas } from 'qiang/client';
import { api, LONG_WORK_MS } from '../../common/api';
import { count, money, time } from '../../common/format';
import { t, word } from '../../common/language';
import { spellOut } from '../../common/unseen';
import { addressOf } from '../address';
import { moneyOrDash } from '../orders/order-list';
import { Facts } from '../parts/layout';
import { type Column, Table } from '../parts/table';
import { may } from '../rights';
import { Funnel, refusalsFact, ReportCard, totalOf } from './report-card';
import { SeriesChart } from './series-chart';

const SALE_COLUMNS: Column<Schemas['SaleTotalsView']>[] = [
  ['SKU', ({ saleId, sku }) => <a href={`#/sales/${saleId}`}>{spellOut(sku)}</a>, 'text'],
  [t('Time'), ({ startsAt }) => time(startsAt), 'muted'],
  [t('Ordered'), ({ ordered }) => count(ordered), 'number'],
  [word('paid'), ({ paid }) => count(paid), 'number'],
  [t('Revenue'), ({ revenue }) => money(revenue), 'number'],
  [word('refunded'), ({ refunded }) => moneyOrDash(refunded), 'number'],
  [t('Sold out at'), ({ soldOutAt }) => time(soldOutAt), 'muted'],
];

export function SaleReport({ id, status }: { id: string; status: string }) {
  const load = () => api.get('/v1/admin/sales/{id}/report', { id, timeoutMs: LONG_WORK_MS });
  return (
    <ReportCard load={load} hasEnded={status === 'ended'}>
      {(report) => <Totals report={report} filter={{ saleId: id }} />}
    </ReportCard>
  );
}

export function PromotionReport({ id, status }: { id: string; status: string }) {
  const load = () => api.get('/v1/admin/promotions/{id}/report', { id, timeoutMs: LONG_WORK_MS });
  return (
    <ReportCard load={load} hasEnded={status === 'ended'}>
      {(report) => (
        <>
          <Totals report={report} filter={{ promotionId: id }} />
          <Table columns={SALE_COLUMNS} rows={report.sales} />
        </>
      )}
    </ReportCard>
  );
}

function Totals({ report, filter }: { report: Schemas['SaleReportView']; filter: Record<string, string> }) {
  const { ordered, paid, refusals, unapplied, msToSellOut, secondsToPay, series } = report;
  const sellOut =
    msToSellOut !== null &&
    t('{time}, after {seconds} s', { time: time(report.soldOutAt), seconds: count(msToSellOut / 1_000) });
  return (
    <>
      <Funnel
        steps={[
          [t('Orders and refusals'), ordered + totalOf(refusals), 'removed'],
          [t('Ordered'), ordered, 'available'],
          [word('paid'), paid, 'sold'],
        ]}
      />
      <Facts
        facts={[
          [t('Revenue'), money(report.revenue)],
          [word('refunded'), money(report.refunded)],
          [t('Of that, still owed'), money(report.owed)],
          [word('expired'), count(report.expired)],
          [word('cancelled'), count(report.cancelled)],
          [word('awaiting_payment'), count(report.awaitingPayment)],
          [t('Sold out at'), sellOut],
          [
            t('Time to pay'),
            secondsToPay && t('Half within {median} s, nine in ten within {p90} s', { ...secondsToPay }),
          ],
          [
            t('Late, duplicate and wrong payments'),
            unapplied.received > 0 &&
              t('{received}, of which {owed} is still owed', {
                received: money(unapplied.received),
                owed: money(unapplied.owed),
              }),
          ],
          refusalsFact(refusals),
          [
            t('Spreadsheets'),
            may('GET exports/{report}') && (
              <a href={addressOf('spreadsheets', filter)}>{t('Export for finance')}</a>
            ),
          ],
        ]}
      />
      <SeriesChart
        starts={series}
        stepSeconds={report.stepSeconds}
        lines={[
          [t('Ordered'), 'available', series.map((point) => point.ordered)],
          [word('paid'), 'sold', series.map((point) => point.paid)],
        ]}
      />
    </>
  );
}
