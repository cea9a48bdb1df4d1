import type { Schemas } from 'qiang/client';
import uPlot from 'uplot';
import { api } from '../../common/api';
import { count, money } from '../../common/format';
import { t } from '../../common/language';
import { Unread } from '../../common/notice';
import { useResource } from '../../common/resource';
import { AXIS, Chart, type ChartOptions, COUNT_AXIS, COUNT_SCALE } from '../parts/chart';
import { Card } from '../parts/layout';
import { AsOf, dated } from '../reports/as-of';

/** A campaign may have millions of shares. The histogram is of the first 2,000. */
const MAX_SHARES = 2_000;
const MAX_BINS = 24;

const tickLabel = (amount: number) => (Number.isInteger(amount) && amount >= 0 ? money(amount) : '');

const OPTIONS: ChartOptions = {
  scales: { x: { time: false }, y: COUNT_SCALE },
  axes: [
    { ...AXIS, size: 30, space: 80, grid: { show: false }, values: (_plot, ticks) => ticks.map(tickLabel) },
    COUNT_AXIS,
  ],
  series: [
    {},
    { fill: '#e5605a', width: 0, points: { show: false }, paths: uPlot.paths.bars?.({ size: [0.88] }) },
  ],
};

async function loadAmounts(id: string): Promise<{ amounts: number[] }> {
  const amounts: number[] = [];
  let cursor: string | undefined;
  do {
    const page = await api.get('/v1/admin/packets/{id}/claims', { id, query: { limit: 500, cursor } });
    amounts.push(...page.items.map(({ amount }) => amount ?? 0));
    cursor = page.nextCursor ?? undefined;
  } while (cursor && amounts.length < MAX_SHARES);
  return { amounts };
}

/** The middle and the size of each bin. An empty bin at each end keeps the outer bars whole. */
function toBins(amounts: number[]): uPlot.AlignedData {
  const least = Math.min(...amounts);
  const span = Math.max(...amounts) - least + 1;
  const width = Math.ceil(span / MAX_BINS);
  const starts = Array.from(
    { length: Math.ceil(span / width) + 2 },
    (_, index) => least + (index - 1) * width,
  );
  const sizeOf = (start: number) =>
    amounts.filter((amount) => amount >= start && amount < start + width).length;
  return [starts.map((start) => start + (width - 1) / 2), starts.map(sizeOf)];
}

export function SharesCard({ packet }: { packet: Schemas['PacketView'] }) {
  const { data, problem } = useResource(() => dated(() => loadAmounts(packet.id)), 3_000);
  const amounts = data?.amounts ?? [];
  const title = t('Shares by size');
  const sample = packet.claimedCount > MAX_SHARES && t('The first {number}', { number: count(MAX_SHARES) });
  return (
    <Card title={title} aside={[<span class="muted">{sample}</span>, <AsOf at={data?.asOf} />]}>
      <Unread problem={problem} />
      {amounts.length > 0 ? (
        <Chart label={title} options={OPTIONS} data={toBins(amounts)} />
      ) : (
        <p class="empty">{packet.claimedCount > 0 ? t('Loading…') : t('Nobody has claimed a share yet.')}</p>
      )}
    </Card>
  );
}
