import type { ComponentChildren } from 'preact';
import { useMemo } from 'preact/hooks';
import { count } from '../../common/format';
import { t, word } from '../../common/language';
import { spellOut } from '../../common/unseen';
import { type Sale, saleStatusOf } from '../sales/sale-list';
import { StockBar } from '../sales/stock';
import { clockOf } from './clock';
import { type Period, periodsOf } from './periods';
import type { Promotion } from './promotion-actions';
import './promotions.css';

/** As many fit beside each other on a laptop. */
const EASY_COLUMNS = 8;

/** A row or a column. */
interface Line {
  key: string;
  heading: ComponentChildren;
  name: string;
  sales: Set<Sale>;
}

/** A row for each slot and a column for each SKU, or the other way round if that is much narrower. */
export function StockGrid({ promotion }: { promotion: Promotion }) {
  const { sales, timeZone } = promotion;
  const periods = periodsOf(promotion);
  // The page is read anew each second, and its times seldom change.
  const names = useMemo(() => {
    const clock = clockOf({ timeZone });
    return periods.map(({ startsAt, endsAt }) => [clock.day(startsAt), clock.hours(startsAt, endsAt)]);
  }, [periods.map(keyOf).join()]);
  const times = periods.map((period, index) => lineOfPeriod(period, names[index]));
  const skus = [...Map.groupBy(sales, ({ sku }) => sku)].map(lineOfSku);
  const isBySku = skus.length > Math.max(times.length, EASY_COLUMNS);
  const [rows, columns] = isBySku ? [skus, times] : [times, skus];
  const corner = isBySku ? 'SKU' : t('Time');
  return (
    // It may scroll, which a keyboard can do only where it can go.
    <div class="stock-grid" tabIndex={0}>
      <table>
        <thead>
          <tr>
            <th scope="col">{corner}</th>
            {columns.map(({ key, heading }) => (
              <th key={key} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={row.key}>
              <th scope="row">{row.heading}</th>
              {columns.map((column) => (
                <td key={column.key}>
                  {[...row.sales]
                    .filter((sale) => column.sales.has(sale))
                    .map((sale) => cellOf(sale, `${row.name}, ${column.name}`))}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

const keyOf = ({ startsAt, endsAt }: Period) => startsAt + endsAt;

function lineOfPeriod(period: Period, [day, hours]: string[] = []): Line {
  const heading = (
    <>
      <b>{day}</b> <span>{hours}</span>
    </>
  );
  return { key: keyOf(period), heading, name: `${day} ${hours}`, sales: new Set(period.sales) };
}

function lineOfSku([sku, sales]: [string, Sale[]]): Line {
  const name = spellOut(sku);
  return { key: sku, heading: <b class="sku">{name}</b>, name, sales: new Set(sales) };
}

/** Most cells wait for their time, so only the others name their status. */
function cellOf(sale: Sale, place: string) {
  const { id, stock } = sale;
  const status = sale.status === 'open' && stock.available === 0 ? 'sold_out' : saleStatusOf(sale);
  return (
    <a key={id} href={`#/sales/${id}`} title={place} data-status={status}>
      <span>{`${count(stock.sold + stock.reserved)} / ${count(stock.loaded - stock.removed)}`}</span>{' '}
      {status !== 'scheduled' && <small>{word(status)}</small>}
      <StockBar stock={stock} />
    </a>
  );
}
