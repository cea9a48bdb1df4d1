import { api } from '../../common/api';
import { time } from '../../common/format';
import { t } from '../../common/language';
import { titleOf } from '../../common/names';
import { Unread } from '../../common/notice';
import { useResource } from '../../common/resource';
import { Action } from '../forms/action';
import { required } from '../forms/fields';
import { hasPassed, is } from '../forms/kinds';
import { Badge, Card, Facts } from '../parts/layout';
import { Exact } from '../parts/links';
import type { Sale } from '../sales/sale-list';

export function DrawCard({ sale }: { sale: Sale }) {
  const { id } = sale;
  const { data: raffle, problem } = useResource(() => api.get('/v1/admin/sales/{id}/raffle', { id }), 1_000);
  if (!raffle) return <Unread problem={problem} />;
  const { status, chain, round, roundAt, trouble } = raffle;
  const aside = (
    <>
      <Badge status={status} />
      {(status === 'open' || status === 'scheduled') && <MoveClose sale={sale} closesAt={raffle.closesAt} />}
    </>
  );
  const exact = (text: string | null | undefined) => text && <Exact text={text} />;
  return (
    <Card title={t('The draw')} aside={aside}>
      {trouble && (
        <div class="notice" role="alert">
          {t('The draw waits for drand, and goes on by itself.')} <span lang="en">{trouble}</span>
        </div>
      )}
      {!chain && (
        <p class="muted">
          {t('It has no drand beacon, so whoever can read its seed could add tickets that win.')}
        </p>
      )}
      <Facts
        facts={[
          [t('Tickets close'), time(raffle.closesAt)],
          [t('Commitment'), exact(raffle.commitment)],
          [t('drand chain'), exact(chain?.hash)],
          [t('Hash of the list'), exact(raffle.listHash)],
          [t('drand round'), round && `${round} · ${time(roundAt)}`],
          [t('Beacon'), exact(raffle.beacon)],
          [t('Seed'), exact(raffle.seed)],
          [
            t('Anyone can check it with'),
            raffle.drawnAt && exact(`qiang verify ${location.origin}/v1/sales/${id}`),
          ],
        ]}
      />
    </Card>
  );
}

function MoveClose({ sale, closesAt }: { sale: Sale; closesAt: string }) {
  const title = t('Move the close of “{title}”', { title: titleOf(sale) });
  return (
    <Action
      needs="PATCH sales/{id}"
      label={t('Move the close')}
      title={title}
      confirm={t('Save')}
      fields={{ closesAt: required(is.anyTime, { label: t('Tickets close'), value: closesAt }) }}
      doubts={(values) => [
        hasPassed(values.closesAt) && t('This time has passed, so the raffle closes at once, for good.'),
      ]}
      submit={(raffle) => api.patch('/v1/admin/sales/{id}', { id: sale.id, body: { raffle } })}
    />
  );
}
