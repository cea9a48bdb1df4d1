import { api } from '../../common/api';
import { t } from '../../common/language';
import { titleOf } from '../../common/names';
import { Action } from '../forms/action';
import { optional, required } from '../forms/fields';
import { is } from '../forms/kinds';
import { PostponeSale } from '../promotions/postpone';
import { RoomTerms } from '../rooms/room-terms';
import { EditSale } from './edit-sale';
import type { Sale } from './sale-list';
import { Switches } from './switches';
import { releaseMistake } from './terms';

const quantity = required(is.units, { label: t('Units') });

export function SaleActions({ sale }: { sale: Sale }) {
  if (sale.closedAt) return null;
  const isRunning = sale.status !== 'ended';
  const hasLine = sale.roomId !== null || sale.raffle !== null || sale.waitingList;
  return (
    <>
      {isRunning && <StockActions sale={sale} />}
      <EditSale sale={sale} />
      {isRunning && !sale.promotionId && <PostponeSale sale={sale} />}
      {sale.status === 'scheduled' && !hasLine && <RoomTerms of="sales" subject={sale} />}
      <Switches of="sales" subject={sale} />
    </>
  );
}

function StockActions({ sale }: { sale: Sale }) {
  const { id, startsAt, endsAt } = sale;
  const title = titleOf(sale);
  const at = optional(is.futureTime, { label: t('Time'), hint: t('As soon as possible, if left empty') });
  return (
    <>
      <Action
        needs="POST sales/{id}/releases"
        label={t('Load stock')}
        tone="primary"
        title={t('Load stock into “{title}”', { title })}
        fields={{ quantity, at }}
        check={({ at }) => ({ at: releaseMistake(at, startsAt, endsAt) })}
        submit={(body, key) => api.post('/v1/admin/sales/{id}/releases', { id, body, key })}
      />
      <Action
        needs="POST sales/{id}/removals"
        label={t('Remove stock')}
        title={t('Remove stock from “{title}”', { title })}
        note={
          sale.status === 'scheduled'
            ? t('Takes units from the opening stock.')
            : t('Takes available units off sale.')
        }
        fields={{ quantity }}
        submit={(body, key) => api.post('/v1/admin/sales/{id}/removals', { id, body, key })}
      />
    </>
  );
}
