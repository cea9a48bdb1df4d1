import { noteServerTime } from '../core/clock';
import { useReading } from '../core/reading';
import { useShop } from '../core/shop';
import { Unread } from '../parts/notice';
import { Card } from './card';
import { pauseFor } from './phase';

export function Sale({ id }: { id: string }) {
  const { anyone } = useShop();
  const load = () => anyone.get('/v1/sales/{id}', { id }).then(noteServerTime);
  const { data: sale, problem } = useReading(load, pauseFor);
  return sale ? (
    <Card sale={sale} title={sale.title} limit={sale.perUserLimit} />
  ) : (
    <Unread problem={problem} />
  );
}
