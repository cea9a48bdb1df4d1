import { api } from '../../common/api';
import { count, time } from '../../common/format';
import { t } from '../../common/language';
import { useResource } from '../../common/resource';

const REFRESH_MS = 5_000;

/** It heads every page for as long as a restore or a stray waits for an operator. */
export function RecoveryNotice() {
  const { data } = useResource(() => api.get('/v1/admin/recovery'), REFRESH_MS);
  if (!data || (!data.heldSince && data.openStrays === 0)) return null;
  const sentences = [
    data.heldSince &&
      t('The database has gone back to {time}. Sales, packets, rains, refunds and payouts are on hold.', {
        time: time(data.lostAfter),
      }),
    data.openStrays > 0 &&
      t('Payments and payouts that the books lack: {count}.', { count: count(data.openStrays) }),
    t('Ask whoever runs Qiang to run this command:'),
  ];
  return (
    <p class="notice" role="alert">
      {sentences.filter(Boolean).join(' ')} <code>qiang recover</code>
    </p>
  );
}
