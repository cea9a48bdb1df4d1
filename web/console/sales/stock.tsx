import { ignoreNotFound, type Schemas } from 'qiang/client';
import { api } from '../../common/api';
import { count, time } from '../../common/format';
import { t, word } from '../../common/language';
import { titleOf } from '../../common/names';
import { Action } from '../forms/action';
import { required } from '../forms/fields';
import { is } from '../forms/kinds';
import { Badge, Bar, Card } from '../parts/layout';
import { type Column, Table } from '../parts/table';

type Stock = Schemas['StockView'];
type Release = Schemas['ReleaseView'];

function partsOf({ loaded, released, sold, reserved, available, removed }: Stock): [string, number][] {
  return Object.entries({ sold, reserved, available, removed, unreleased: loaded - released });
}

export const StockBar = ({ stock }: { stock: Stock }) => <Bar parts={partsOf(stock)} total={stock.loaded} />;

export function StockCard({ stock }: { stock: Stock }) {
  const loaded = t('{units} loaded', { units: count(stock.loaded) });
  return (
    <Card title={t('Stock')} aside={<span class="muted">{loaded}</span>}>
      <StockBar stock={stock} />
      <div class="lines">
        {partsOf(stock).map(([state, units]) => (
          <div class="spread">
            <span class={`key ${state}`}>{word(state)}</span>
            <b>{count(units)}</b>
          </div>
        ))}
      </div>
    </Card>
  );
}

/** They open in the order of the list. The clock alone cannot tell, since none opens after the sale's end. */
function releasedOf({ releases, stock }: Schemas['AdminSaleView']): Release[] {
  let units = 0;
  return releases.filter(({ quantity }) => (units += quantity) <= stock.released);
}

export function ReleasesCard({ sale }: { sale: Schemas['AdminSaleView'] }) {
  const released = releasedOf(sale);
  const hasEnded = sale.status === 'ended';
  const statusOf = (release: Release) =>
    released.includes(release)
      ? 'released'
      : hasEnded || release.at >= sale.endsAt
        ? 'unreleased'
        : 'scheduled';
  const drop = ({ id, at, quantity }: Release) => (
    <Action
      needs="DELETE sales/{id}/releases/{releaseId}"
      label={t('Delete')}
      title={t('Delete the release of “{title}” at {time}?', { title: titleOf(sale), time: time(at) })}
      note={t('These {units} units will not go on sale.', { units: count(quantity) })}
      submit={() =>
        api
          .delete('/v1/admin/sales/{id}/releases/{releaseId}', { id: sale.id, releaseId: id })
          .catch(ignoreNotFound)
      }
    />
  );
  const reduce = ({ id, at, quantity }: Release) => (
    <Action
      needs="POST sales/{id}/removals"
      label={t('Reduce')}
      title={t('Remove stock from the release of “{title}” at {time}', {
        title: titleOf(sale),
        time: time(at),
      })}
      fields={{ quantity: required(is.integer(1, quantity), { label: t('Units to remove') }) }}
      submit={(body, key) =>
        api.post('/v1/admin/sales/{id}/removals', { id: sale.id, body: { ...body, releaseId: id }, key })
      }
    />
  );
  const columns: Column<Release>[] = [
    [t('Time'), ({ at }) => time(at)],
    [t('Units'), ({ quantity }) => count(quantity), 'number'],
    [t('Status'), (release) => <Badge status={statusOf(release)} />],
    [
      '',
      (release) => !hasEnded && !released.includes(release) && [reduce(release), drop(release)],
      'actions',
    ],
  ];
  return (
    <Card title={t('Releases')}>
      <Table columns={columns} rows={sale.releases} />
    </Card>
  );
}
