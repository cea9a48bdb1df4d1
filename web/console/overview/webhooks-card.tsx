import { api } from '../../common/api';
import { count, time } from '../../common/format';
import { t } from '../../common/language';
import { useResource } from '../../common/resource';
import { Action } from '../forms/action';
import { Card } from '../parts/layout';

const REFRESH_MS = 5_000;

/** Shows nothing in a deployment that sends no webhooks. */
export function WebhooksCard() {
  const { data } = useResource(() => api.get('/v1/admin/webhooks'), REFRESH_MS);
  if (!data || data.status === 'off') return null;
  const isStopped = data.status === 'stopped';
  const resume = (
    <Action
      needs="POST webhooks/resume"
      label={t('Resume')}
      tone="primary"
      title={t('Resume the webhooks?')}
      note={t('Every event that waits is sent. Another 410 stops them again.')}
      submit={() => api.post('/v1/admin/webhooks/resume')}
    />
  );
  return (
    <Card title={t('Webhooks')} aside={isStopped && resume}>
      {isStopped && (
        <p class="notice" role="alert">
          {t('Stopped since {time}, when the receiver answered 410 Gone. No event is lost.', {
            time: time(data.stoppedAt),
          })}
        </p>
      )}
      <p class="muted">{t('Events that wait to be sent: {backlog}', { backlog: count(data.backlog) })}</p>
    </Card>
  );
}
